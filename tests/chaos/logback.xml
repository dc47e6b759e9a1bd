<!-- The product's log, and also how a replica catches up and when it writes a snapshot. -->
<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{ISO8601} %-5level [%thread] %logger{0} - %msg%n</pattern>
    </encoder>
  </appender>
  <root level="WARN">
    <appender-ref ref="stderr" />
  </root>
  <logger name="org.securekeeper" level="INFO" />
  <logger name="org.apache.zookeeper.server.quorum.Learner" level="INFO" />
  <logger name="org.apache.zookeeper.server.persistence.FileTxnSnapLog" level="INFO" />
</configuration>
