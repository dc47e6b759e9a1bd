<!-- The clients' logs would drown the results. A failed test keeps its servers' logs. -->
<configuration>
  <root level="OFF" />
</configuration>
