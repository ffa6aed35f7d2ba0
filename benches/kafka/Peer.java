import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Makes the calls of an apply or a plan with Kafka's own admin client, and prints the milliseconds they took.
 *
 * <p>Arguments: SERVER create|plan PREFIX COUNT. The JVM has started, and the client has connected and read one
 * topic, before the clock runs. After a plan it also prints the best of ten repeats, with the JIT warm.
 */
final class Peer {
    private Peer() {}

    public static void main(String[] arguments) throws ExecutionException, InterruptedException {
        List<String> names = IntStream.range(0, Integer.parseInt(arguments[3])).mapToObj(n -> arguments[2] + n).toList();
        try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", arguments[0]))) {
            missing(admin, names.subList(0, 1));
            long began = System.nanoTime();
            if (arguments[1].equals("create")) {
                create(admin, names);
                System.out.println(millisecondsSince(began));
                return;
            }
            if (!missing(admin, names).isEmpty()) {
                throw new IllegalStateException("the topics must exist");
            }
            long first = millisecondsSince(began);
            long best = first;
            for (int repeat = 0; repeat < 10; repeat++) {
                began = System.nanoTime();
                missing(admin, names);
                best = Math.min(best, millisecondsSince(began));
            }
            System.out.println(first + " " + best);
        }
    }

    private static long millisecondsSince(long began) {
        return (System.nanoTime() - began) / 1_000_000;
    }

    /** Reads, validates one topic, creates all, and reads them back. */
    private static void create(Admin admin, List<String> names) throws ExecutionException, InterruptedException {
        List<NewTopic> topics = missing(admin, names).stream()
                .map(name -> new NewTopic(name, 1, (short) 1).configs(Map.of("retention.ms", "86400000")))
                .toList();
        admin.createTopics(topics.subList(0, 1), new CreateTopicsOptions().validateOnly(true)).all().get();
        admin.createTopics(topics).all().get();
        List<String> unseen = missing(admin, names);
        while (!unseen.isEmpty()) {
            Thread.sleep(50);
            unseen = missing(admin, unseen);
        }
    }

    /** Reads the topics and their configs at once, and returns the names that do not exist. */
    private static List<String> missing(Admin admin, List<String> names) {
        var topics = admin.describeTopics(names).topicNameValues();
        var options = new DescribeConfigsOptions().includeSynonyms(true);
        var configs = admin.describeConfigs(names.stream().map(Peer::resource).toList(), options).values();
        return names.stream().filter(name -> isAbsent(topics.get(name)) | isAbsent(configs.get(resource(name)))).toList();
    }

    private static ConfigResource resource(String name) {
        return new ConfigResource(ConfigResource.Type.TOPIC, name);
    }

    private static boolean isAbsent(KafkaFuture<?> answer) {
        try {
            answer.get();
            return false;
        } catch (ExecutionException | InterruptedException failure) {
            if (failure.getCause() instanceof UnknownTopicOrPartitionException) {
                return true;
            }
            throw new IllegalStateException(failure);
        }
    }
}
