<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the jars of ZooKeeper, and of a broker and a Connect worker of Kafka 2.8. Nothing is built. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>reconcile</groupId>
  <artifactId>real-zookeeper</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <properties>
    <kafka.version>2.8.2</kafka.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>${kafka.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-runtime</artifactId>
      <version>${kafka.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-file</artifactId>
      <version>${kafka.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-basic-auth-extension</artifactId>
      <version>${kafka.version}</version>
    </dependency>
  </dependencies>
</project>
