<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.securekeeper</groupId>
    <artifactId>securekeeper-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>securekeeper-tests</artifactId>
  <description>Black-box suites, and the kit that starts real ensembles</description>

  <dependencies>
    <dependency>
      <groupId>org.securekeeper</groupId>
      <artifactId>securekeeper-cli</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.securekeeper</groupId>
      <artifactId>securekeeper-client-tls</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.3.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.curator</groupId>
      <artifactId>curator-recipes</artifactId>
      <version>${curator.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
