<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the jars that Judge.java needs besides Kafka's own. Nothing is built. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>reconcile</groupId>
  <artifactId>real-judge</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>io.strimzi</groupId>
      <artifactId>kafka-oauth-client</artifactId>
      <version>0.18.1</version>
    </dependency>
  </dependencies>
</project>
