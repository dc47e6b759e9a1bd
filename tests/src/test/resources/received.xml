<!-- At TRACE, ZooKeeper logs a hex dump of each buffer that reaches it from a client. -->
<configuration>
  <appender name="file" class="ch.qos.logback.core.FileAppender">
    <file>received.log</file>
    <immediateFlush>true</immediateFlush>
    <filter class="ch.qos.logback.classic.filter.LevelFilter">
      <level>DEBUG</level>
      <onMatch>DENY</onMatch>
    </filter>
    <encoder>
      <pattern>%msg%n%ex{8}</pattern>
    </encoder>
  </appender>
  <logger name="org.apache.zookeeper.server.NettyServerCnxn" level="TRACE" />
  <root level="WARN">
    <appender-ref ref="file" />
  </root>
</configuration>
