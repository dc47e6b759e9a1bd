<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.securekeeper</groupId>
    <artifactId>securekeeper-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>securekeeper-client-tls</artifactId>
  <description>Verifies enclave evidence, for the owner's commands and for clients that want to</description>

  <dependencies>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
  </dependencies>
</project>
