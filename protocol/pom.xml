<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.securekeeper</groupId>
    <artifactId>securekeeper-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>securekeeper-protocol</artifactId>
  <description>What the host and the owner share: formats, messages and failures</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.zookeeper</groupId>
      <artifactId>zookeeper-jute</artifactId>
      <version>${zookeeper.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.6.4</version>
        <executions>
          <execution>
            <id>constants-from-c</id>
            <phase>generate-sources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>python3</executable>
              <arguments>
                <argument>../scripts/protocol_constants.py</argument>
                <argument>../enclaves/common</argument>
                <argument>${project.build.directory}/generated-sources/c</argument>
              </arguments>
              <sourceRoot>${project.build.directory}/generated-sources/c</sourceRoot>
            </configuration>
          </execution>
          <!-- A class with the name of one of Jute's, kept as a resource: see MaxBuffer. -->
          <execution>
            <id>jute-reader</id>
            <phase>compile</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${java.home}/bin/javac</executable>
              <classpathScope>compile</classpathScope>
              <arguments>
                <argument>--release=${maven.compiler.release}</argument>
                <argument>-Werror</argument>
                <argument>-Xlint:all,-classfile,-path</argument>
                <argument>-classpath</argument>
                <classpath />
                <argument>-d</argument>
                <argument>${project.build.outputDirectory}/META-INF/jute</argument>
                <argument>src/jute/java/org/apache/jute/BinaryInputArchive.java</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
