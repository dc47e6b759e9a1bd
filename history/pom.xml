<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.securekeeper</groupId>
    <artifactId>securekeeper-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>securekeeper-history</artifactId>
  <description>What the host and the owner share of a verified history: the ledger's driver and the witnesses' messages</description>

  <dependencies>
    <dependency>
      <groupId>org.securekeeper</groupId>
      <artifactId>securekeeper-jni</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.zookeeper</groupId>
      <artifactId>zookeeper</artifactId>
    </dependency>
    <!-- ZooKeeper's tree needs this to take a write. -->
    <dependency>
      <groupId>io.dropwizard.metrics</groupId>
      <artifactId>metrics-core</artifactId>
      <version>4.1.12.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
