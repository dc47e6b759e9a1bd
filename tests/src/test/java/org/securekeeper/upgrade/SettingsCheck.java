package org.securekeeper.upgrade;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.securekeeper.kit.Build.TODAY;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Product;

/** Today's build knows every setting of a release: the host's, the client's and the owner's. */
@ForEachRelease
class SettingsCheck {
  private static final int PORT = Ports.block();
  private static final String UNKNOWN = "There is no setting";
  private static final String MEASUREMENTS = "securekeeper.client.measurements";

  /** A valid value for each setting of zoo.cfg whose default is not a number. */
  private static final Map<String, String> SAMPLES =
      Map.of(
          "securekeeper.deployment", "00".repeat(32),
          "securekeeper.keyDir", "keys",
          "securekeeper.nativeDir", TODAY.nativeFolder().toString());

  /** A variable that the launcher expands, or a whole string constant of a class file. */
  private static final Pattern VARIABLE =
      Pattern.compile("(?s)(?:\\$\\{?|\\x01\\x00.)(SECUREKEEPER_[A-Z_]++)(?![ .])");

  @Parameter Release release;

  @Test
  void everySettingOfZooCfgIsAccepted(@TempDir Path folder) throws Exception {
    assertThat(doctor(folder, "securekeeper.neverReleased=1\n")).contains(UNKNOWN);
    StringBuilder lines = new StringBuilder();
    for (var setting : Manual.of(release).serverSettings().entrySet()) {
      String name = setting.getKey();
      String value = setting.getValue().matches("\\d+") ? setting.getValue() : SAMPLES.get(name);
      assertThat(value).as("the value for %s in SAMPLES", name).isNotNull();
      lines.append(name + "=" + value + "\n");
    }
    assertThat(doctor(folder, lines.toString())).containsPattern("(?m)^ok +settings");
  }

  @Test
  void everyPropertyOfTheClientIsJudgedAsBefore() throws Exception {
    Set<String> names = Manual.of(release).clientProperties();
    Map<String, String> released = verdicts(release.build(), names);
    assertThat(released).containsEntry(MEASUREMENTS + "=?", MEASUREMENTS);
    assertThat(verdicts(TODAY, names)).containsAllEntriesOf(released);
  }

  @Test
  void everySettingOfTheOwnerKeepsItsDefault(@TempDir Path folder) throws Exception {
    Path owner = folder.resolve("owner");
    new Owner(release.build(), owner).run("init", "--no-passphrase");
    List<String> released = new Owner(release.build(), owner).run("settings").lines().toList();
    assertThat(released).isNotEmpty().allMatch(line -> line.matches("\\w+=.*"));
    assertThat(new Owner(TODAY, owner).run("settings").lines()).containsAll(released);
  }

  @Test
  void everyEnvironmentVariableIsStillNamedByTheCode() throws IOException {
    Set<String> released = variables(release.build());
    assertThat(released).containsAll(Manual.of(release).variables());
    assertThat(variables(TODAY)).containsAll(released);
  }

  /** What today's `doctor` says of a zoo.cfg with these further lines. */
  private static String doctor(Path folder, String lines) throws Exception {
    String base = "dataDir=data\nclientPortAddress=127.0.0.1\nclientPort=" + PORT + "\n";
    Path zooCfg = Files.writeString(folder.resolve("zoo.cfg"), base + lines);
    String output =
        Product.run(TODAY.command("doctor", zooCfg).directory(folder.toFile())).output();
    assertThat(output).containsPattern("(?m)^(ok|FAIL) +settings");
    return output;
  }

  /**
   * The property that a build blames, when each in turn is blank or nonsense. If it has no fault to
   * find with these, it blames the missing trust store.
   */
  private static Map<String, String> verdicts(Build build, Set<String> names) throws Exception {
    Map<String, String> verdicts = new TreeMap<>();
    try (Isolated classes = new Isolated(build)) {
      Supplier<?> context = classes.create("org.securekeeper.client.AttestedSslContext");
      for (String name : names) {
        for (String value : List.of("", "?")) {
          System.setProperty(MEASUREMENTS, "00".repeat(32));
          System.setProperty(name, value);
          Throwable refusal = catchThrowable(context::get);
          System.clearProperty(name);
          System.clearProperty(MEASUREMENTS);
          assertThat(refusal).isInstanceOf(IllegalArgumentException.class);
          verdicts.put(name + "=" + value, refusal.getMessage().split(":")[0]);
        }
      }
    }
    return verdicts;
  }

  private static Set<String> variables(Build build) throws IOException {
    StringBuilder code = new StringBuilder(Product.read(build.launcher()));
    for (Path jar : build.jars()) {
      try (ZipFile zip = new ZipFile(jar.toFile())) {
        for (ZipEntry entry : Collections.list(zip.entries())) {
          if (entry.getName().matches("org/securekeeper/.*\\.class")) {
            code.append(new String(zip.getInputStream(entry).readAllBytes(), ISO_8859_1));
          }
        }
      }
    }
    return new TreeSet<>(VARIABLE.matcher(code).results().map(found -> found.group(1)).toList());
  }
}
