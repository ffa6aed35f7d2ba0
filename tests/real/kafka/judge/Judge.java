import java.io.FileInputStream;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;

/** Prints a line for each client.properties file: "accepted" if Kafka's own client can list topics with it. */
public class Judge {
  public static void main(String[] files) throws Exception {
    for (String file : files) {
      Properties properties = new Properties();
      properties.load(new FileInputStream(file));
      try (Admin admin = Admin.create(properties)) {
        admin.listTopics().names().get();
        System.out.println("accepted");
      } catch (Exception error) {
        Throwable root = error;
        while (root.getCause() != null) root = root.getCause();
        System.out.println("refused: " + root.toString().replace('\n', ' '));
      }
    }
  }
}
