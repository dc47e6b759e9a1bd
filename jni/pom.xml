<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.securekeeper</groupId>
    <artifactId>securekeeper-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>securekeeper-jni</artifactId>
  <description>The bridge between the JVM and the enclaves</description>

  <dependencies>
    <dependency>
      <groupId>org.securekeeper</groupId>
      <artifactId>securekeeper-protocol</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-buffer</artifactId>
      <version>4.1.137.Final</version>
    </dependency>
  </dependencies>
</project>
