package org.securekeeper.host.internal.startup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.DataFolder;

/**
 * Each line of a zoo.cfg gets its intended meaning, or a message that names it. In the cases, @
 * stands for the test's folder and ¶ for the end of a line. They begin in line 3.
 */
class ZooCfgTest {
  private final Properties before = System.getProperties();
  @TempDir Path folder;

  @BeforeEach
  void useScratchProperties() {
    System.setProperties((Properties) before.clone());
  }

  @AfterEach
  void restoreProperties() {
    System.setProperties(before);
  }

  private String expand(String text) {
    return text.replace("@", folder.toString()).replace('¶', '\n');
  }

  private Path write(String lines) throws IOException {
    return Files.writeString(folder.resolve("zoo.cfg"), expand("clientPort=2181¶¶" + lines + "¶"));
  }

  private Preflight start(String lines) throws IOException {
    String dataDir = lines.contains("dataDir") ? "" : "¶¶dataDir=@/data";
    return new Preflight(ServerFile.read(write(lines + dataDir)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      securekeeper.keyDir=/x/keys # keys               | /x/keys
      securekeeper.keyDir=/x/keys\t; keys              | /x/keys
      securekeeper.keyDir=/x/keys // keys              | /x/keys
      securekeeper.keyDir=/x/keys;                     | /x/keys
      securekeeper.keyDir="/x/keys"                    | /x/keys
      securekeeper.keyDir = '/x/my keys' # Bob's       | /x/my keys
      securekeeper.keyDir=“/x/keys”                    | /x/keys
      securekeeper.keyDir="/x/keys #2"                 | /x/keys #2
      securekeeper.keyDir=/x/keys#2                    | /x/keys#2
      securekeeper.keyDir=/x/keys \\#2                 | /x/keys #2
      securekeeper.keyDir=/x/Bob's                     | /x/Bob's
      securekeeper.keyDir=/x/clés                      | /x/clés
      securekeeper.keyDir=/x/cl\\u00e9s                | /x/clés
      securekeeper.keyDir=/x/鍵Å                       | /x/鍵Å
      securekeeper.keyDir=/x/a\\\\b                    | /x/a\\b
      securekeeper.keyDir=/x/\\¶   keys                | /x/keys
      securekeeper.keyDir: /x/keys                     | /x/keys
      \u00a0securekeeper.keyDir\u00a0=\u00a0/x/k\u200b | /x/k
      "securekeeper.keyDir"="/x/keys"                  | /x/keys
      zookeeper.securekeeper.keyDir=/x/keys            | /x/keys
      -Dzookeeper.securekeeper.keyDir=/x/keys          | /x/keys
      export securekeeper.keyDir=/x/keys               | /x/keys
      SecureKeeper.KeyDir=/x/keys                      | /x/keys
      export SECUREKEEPER_KEY_DIR="/x/keys"            | /x/keys
      securekeeper.keyDir=/a¶securekeeper.keydir=/b    | /b
      """)
  void ourOwnSettingsGetTheirIntendedMeaning(String lines, String keyDir) throws IOException {
    assertThat(start(lines).settings().keyDir()).hasToString(keyDir);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      dataDir=/x/data # data              | comment or semicolon as part of the value. Write only: dataDir=/x/data
      dataDir="/x/data"                   | quotes as part of the value. Write only: dataDir=/x/data
      dataDir=/x/données                  | Write only: dataDir=/x/donn\\u00e9es
      dataDir=/x/data\u00a0               | not ASCII. Write only: dataDir=/x/data
      dataDir=C:\\zk\\data                | single backslash
      dataDir=C:\\users                   | four hex digits
      dataDir=/x/data\\¶tickTime=2000     | hides the setting in the next line
      note=x\\¶tickTime=2000              | hides the setting in the next line
      dataDir=~/data                      | Neither ~ nor variables
      dataDir=/x tickTime=2000            | with nothing else on its line
      dataDir==/x                         | with nothing else on its line
      dataLogDir=${LOGS}/zk               | Neither ~ nor variables
      dataLogDir=                         | dataLogDir must be a path
      datalogdir=/x/log                   | ignores the name datalogdir. Write only: dataLogDir=/x/log
      zookeeper.dataLogDir=/x/log         | "zookeeper." in front. Write only: dataLogDir=/x/log
      export tickTime=2000                | "export" in front. Write only: tickTime=2000
      -Dzookeeper.snapCount=5000          | Write only: snapCount=5000
      \uFEFFtickTime=2000                 | byte order mark
      tickTime=2s                         | tickTime must be a whole number from 1 to 2147483647, not "2s"
      tickTime=-5                         | tickTime must be a whole number
      tickTime=                           | tickTime must be a whole number
      tickTime=3000 # the default         | Write only: tickTime=3000
      secureClientPort=65536              | secureClientPort must be a whole number from 0 to 65535
      maxClientCnxns=1,000                | maxClientCnxns must be a whole number
      snapCount=10k                       | snapCount must be a whole number
      snapCount=0100                      | snapCount must be a whole number
      snapCount=5000 # often              | Write only: snapCount=5000
      largeRequestMaxBytes=4294967296     | largeRequestMaxBytes must be a whole number
      reconfigEnabled=no                  | must be true or false. Write only: reconfigEnabled=false
      audit.enable=yes                    | Write only: audit.enable=true
      audit.enable=perhaps                | audit.enable must be true or false, not "perhaps"
      admin.enableServer=False            | Write only: admin.enableServer=false
      forceSync=false                     | Write only: forceSync=no
      4lw.commands.whitelist=ruok mntr    | Write only: 4lw.commands.whitelist=mntr,ruok,srvr
      4lw.commands.whitelist=* # all      | Write only: 4lw.commands.whitelist=*
      clientPortAddress=                  | clientPortAddress must be an address
      jute.maxbuffer=4000000              | Put -Djute.maxbuffer=4000000 in SECUREKEEPER_JVM_FLAGS
      Server.1=127.0.0.1:2888:3888        | Write only: server.1=127.0.0.1:2888:3888
      server.1=127.0.0.1:2888:3888 # one  | Write only: server.1=127.0.0.1:2888:3888
      server.1=127.0.0.1:28x8:3888        | must be server.NUMBER=HOST:PORT:PORT
      server.1=127.0.0.1:2888:3888 ¶      | the space at the end
      server.one=127.0.0.1:2888:3888      | must be server.NUMBER=HOST:PORT:PORT
      group.1=1,2                         | group.1 must have whole numbers
      peerType=watcher                    | peerType
      securekeeper.keyDir=                | securekeeper.keyDir must be a path
      securekeeper.keyDir=$HOME/keys      | Neither ~ nor variables
      securekeeper.keyDir=/x\\keys        | single backslash
      securekeeper.keyDir="/x/keys        | with nothing else on its line
      securekeeper.maxEnclaves=4k # many  | securekeeper.maxEnclaves must be a number from 1 to 65536, not "4k"
      securekeeper.deployment=            | 64 hex digits
      zookeeper.securekeeper.keyDirr=/x   | Did you mean securekeeper.keyDir?
      """)
  void aLineThatWouldBeMisreadIsRefused(String lines, String message) {
    assertThatThrownBy(() -> start(lines))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("zoo.cfg, line 3: ", message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "dataDir=@/donn\\u00e9es",
        "dataDir @/data",
        "dataDir=@/a\\:b\\ c",
        "tickTime = 02000  ",
        "snapCount=0x1000",
        "audit.enable=TRUE",
        "4lw.commands.whitelist=",
        "4lw.commands.whitelist=ruok, \\¶  mntr,",
        "tickTime=2000¶tickTime=2000",
        "server.1=127.0.0.1:2888:3888;2181",
        "! a comment\\¶; tickTime=x¶//dataLogDir=x¶[zookeeper]¶\uFEFF# é",
        "com.example.provider.realm=EXAMPLE"
      })
  void aLineThatZooKeeperReadsAsMeantPassesInSilence(String lines) throws IOException {
    assertThat(start(lines).warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      forceSync=yes # always                            | Write only: forceSync=yes
      zookeeper.forceSync=true                          | in front
      snapCount=100000 # the default                    | Write only: snapCount=100000
      snapCount=                                        | snapCount must be a whole number
      audit.enable=no                                   | Write only: audit.enable=false
      maxclientcnxns=60                                 | Write only: maxClientCnxns=60
      jute.maxbuffer=0xfffff                            | SECUREKEEPER_JVM_FLAGS
      4lw.commands.whitelist=ruok, srvr # probes        | comment
      admin.serverPort=81 # x¶admin.enableServer=false  | comment
      ssl.quorum.keyStore.location="/x"                 | quotes
      zookeeper.serverCnxnFactory=x                     | in front
      export JVMFLAGS=-Xmx1g                            | in front
      team=Zürich                                       | Latin-1
      tickTime=x¶tickTime=2000                          | tickTime is set again in line 4
      tickTme=2000                                      | Did you mean tickTime?
      securekeper.keyDir=/x                             | Did you mean securekeeper.keyDir?
      keyDir=/x                                         | Did you mean securekeeper.keyDir?
      """)
  void aFaultThatMayDoNoHarmGetsAWarning(String lines, String warning) throws IOException {
    assertThat(start(lines).warnings()).singleElement().asString().contains("line 3: ", warning);
  }

  @Test
  void aLineThatRepeatsAFlagOfTheJvmDoesNoHarm() throws IOException {
    System.setProperty("jute.maxbuffer", "4000000");
    System.setProperty("zookeeper.skipACL", "yes");
    assertThat(start("jute.maxbuffer=4000000¶zookeeper.skipACL=yes").warnings()).hasSize(2);
  }

  @Test
  void noMessageShowsASecret() throws IOException {
    assertThat(start("ssl.quorum.keyStore.password=\"hunter2\"¶sslQuorum=true").warnings())
        .singleElement()
        .asString()
        .doesNotContain("hunter2");
    assertThat(System.getProperty("zookeeper.ssl.quorum.keyStore.password"))
        .isEqualTo("\"hunter2\"");
    assertThatThrownBy(() -> start("DigestAuthenticationProvider.superDigest=a:hunter2 # admin"))
        .hasMessageContaining("line 3")
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      securekeeper.keyDir=@/k # keys    | k # keys
      securekeeper.keyDir=@/clés        | clÃ©s
      securekeeper.keyDir=@/a\\keys     | akeys
      zookeeper.securekeeper.keyDir=@/k | keys
      """)
  void keysThatLieInTheMisreadFolderStayInUse(String line, String misread) throws IOException {
    Path keys = Files.createDirectory(folder.resolve(misread));
    Files.createFile(keys.resolve("keys.sealed"));
    Preflight checks = start(line);
    assertThat(checks.settings().keyDir()).isEqualTo(keys);
    assertThat(checks.warnings()).singleElement().asString().contains("line 3", "move", "" + keys);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      dataDir=@/d # data   | d # data
      dataDir=@/données    | donnÃ©es
      dataLogDir=@/$DISK   | $DISK
      datalogdir=@/log     | data
      """)
  void dataThatLiesInTheMisreadFolderStaysInUse(String line, String misread) throws IOException {
    Path data = folder.resolve(misread);
    DataFolder.claim(data, new Ownership("ab".repeat(32), 1));
    Preflight checks = start(line);
    assertThat(checks.dataFolders()).contains(data);
    assertThat(checks.warnings()).singleElement().asString().contains("line 3", "move", "" + data);
  }

  @Test
  void aPathThatLooksMistypedButExistsIsMeantAsItStands() throws IOException {
    Path odd = Files.createDirectory(folder.resolve("$odd"));
    Preflight checks = start("dataDir=@/$odd¶securekeeper.nativeDir=@/$odd");
    assertThat(checks.dataFolders()).containsOnly(odd);
    assertThat(checks.settings().nativeDir()).isEqualTo(odd);
  }

  @Test
  void otherEncodingsAndLineEndsAreReadOrNamed() throws IOException {
    String text = "clientPort=1\rdataDir=/x/données\r\nsecurekeeper.keyDir=/x/clés\r\n";
    Path file = Files.writeString(folder.resolve("zoo.cfg"), text, ISO_8859_1);
    Preflight checks = new Preflight(ServerFile.read(file));
    assertThat(checks.dataFolders()).containsOnly(Path.of("/x/données"));
    assertThat(checks.settings().keyDir()).hasToString("/x/clés");
    Files.writeString(file, text, UTF_16);
    assertThatThrownBy(() -> ServerFile.read(file)).hasMessageContaining("saved as UTF-8");
    Files.writeString(file, "#".repeat((1 << 20) + 1));
    assertThatThrownBy(() -> ServerFile.read(file)).hasMessageContaining("larger than 1 MiB");
    Files.writeString(file, "a=b\n".repeat(2001));
    assertThatThrownBy(() -> ServerFile.read(file)).hasMessageContaining("more than 2,000");
    Files.writeString(file, "a=" + "b".repeat(16 << 10));
    assertThatThrownBy(() -> ServerFile.read(file)).hasMessageContaining("line 1 is longer");
  }

  @Test
  void theLinesAreThoseThatZooKeeperReads() throws IOException {
    Path file = write("a\\ b=c\\\\¶d:e\\¶  #f\\¶¶#g\\¶h  i \\\\\\¶j¶=k¶l=Å¶m\\");
    Properties expected = new Properties();
    try (InputStream input = Files.newInputStream(file)) {
      expected.load(input);
    }
    Properties found = new Properties();
    ConfigLine.readAll(file).forEach(line -> found.put(line.read().name(), line.read().value()));
    assertThat(found).hasSize(7).isEqualTo(expected);
  }

  /** ZooKeeper's parser makes a system property of each name that it does not know. */
  @Test
  void theTableKnowsWhichSettingsZooKeepersParserTakes() {
    List<KnownSetting> named =
        KnownSetting.ALL.stream()
            .filter(known -> !known.name().matches(".*\\*|metricsP.*"))
            .toList();
    assertThat(named).hasSizeGreaterThan(100);
    for (KnownSetting known : named) {
      Properties alone = new Properties();
      alone.setProperty(known.name(), "?");
      alone.setProperty("tickTime", "0");
      assertThatThrownBy(() -> new QuorumPeerConfig().parseProperties(alone))
          .as("it is incomplete");
      assertThat(System.clearProperty("zookeeper." + known.name()) == null)
          .as(known.name())
          .isEqualTo(known.source() == KnownSetting.Source.PARSER);
    }
  }

  @Test
  void aReplicaThatHasDataStillStartsWithTheLinesThatItHasRunWith() throws IOException {
    String lines = "jute.maxbuffer=4000000¶forceSync=false";
    assertThatThrownBy(() -> start(lines)).hasMessageContaining("line 3");
    DataFolder.claim(folder.resolve("data"), new Ownership("ab".repeat(32), 1));
    assertThat(ServerFile.read(write(lines + "¶dataDir=@/data")).warnings())
        .satisfiesExactly(
            first -> assertThat(first).contains("line 3", "-Djute.maxbuffer=4000000"),
            second -> assertThat(second).contains("line 4", "forceSync=no"));
    assertThatThrownBy(() -> start("tickTime=2s")).hasMessageContainingAll("line 3", "tickTime");
    assertThatThrownBy(() -> start("dataLogDir=@/logs # logs")).hasMessageContaining("line 3");
  }
}
