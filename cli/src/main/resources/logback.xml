<!-- Replace it with -Dlogback.configurationFile=FILE in SECUREKEEPER_JVM_FLAGS. -->
<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <!-- No text of a client's can start a line of its own or steer a terminal. -->
      <pattern>%d{ISO8601} %-5level [%thread] %logger{0} - %replace(%msg){'\p{Cntrl}', ' '}%n</pattern>
    </encoder>
  </appender>
  <root level="WARN">
    <appender-ref ref="stderr" />
  </root>
  <logger name="org.securekeeper" level="INFO" />
</configuration>
