package org.securekeeper.kit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.CommandLoop.SEPARATOR;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One JVM for each build, which runs that build's short commands in turn until the tests end.
 * Starting a JVM costs several times what such a command does, and the tests run hundreds. Servers,
 * and commands that need another environment, go through the build's launcher instead.
 */
public final class WarmJvm {
  /** In the environment of every command. */
  public static final Map<String, String> PASSPHRASE =
      Map.of("SECUREKEEPER_PASSPHRASE", "é " + UUID.randomUUID());

  /** Most of the time goes to scrypt. It gets room, and the optimising compiler to itself. */
  private static final List<String> FLAGS =
      List.of(
          "-XX:+UseSerialGC",
          "-Xms600m",
          "-Xmn400m",
          "-XX:Tier4InvocationThreshold=200000",
          "-XX:Tier4MinInvocationThreshold=50000",
          "-XX:Tier4CompileThreshold=300000",
          "-XX:Tier4BackEdgeThreshold=500000");

  private static final Map<Build, WarmJvm> STARTED = new HashMap<>();

  private final Path log = Files.createTempFile("securekeeper", ".out");
  private final Process process;

  private WarmJvm(Build build) throws IOException {
    log.toFile().deleteOnExit();
    List<String> words = new ArrayList<>(List.of(Product.jdkTool("java")));
    words.addAll(FLAGS);
    words.addAll(List.of("-Dfile.encoding=UTF-8", "-Dsecurekeeper.home=" + build.dist()));
    words.addAll(build.classArchive());
    String classPath =
        build.dist().toRealPath() + "/lib/*:" + Product.ROOT.resolve("tests/target/test-classes");
    words.addAll(List.of("-cp", classPath, CommandLoop.class.getName()));
    ProcessBuilder builder = Product.process(words.toArray());
    builder.environment().putAll(PASSPHRASE);
    builder.environment().put("LC_ALL", "C.UTF-8");
    process = Product.start(builder, log);
  }

  /** Runs a command that must succeed, and returns its standard output and error as one text. */
  public static String run(Build build, Object... words) throws IOException {
    Product.Result result = resultOf(build, words);
    assertThat(result.code())
        .as("%s on %s: %s", List.of(words), build.dist(), result.output())
        .isZero();
    return result.output();
  }

  static Product.Result resultOf(Build build, Object... words) throws IOException {
    String line = Stream.of(words).map(String::valueOf).collect(Collectors.joining(SEPARATOR));
    String[] outputAndCode = of(build).exchange(line).split(SEPARATOR);
    assertThat(outputAndCode).as("the output and exit code of %s", List.of(words)).hasSize(2);
    return new Product.Result(Integer.parseInt(outputAndCode[1].strip()), outputAndCode[0]);
  }

  static synchronized boolean isOne(ProcessHandle process) {
    return STARTED.values().stream().anyMatch(jvm -> jvm.process.pid() == process.pid());
  }

  private static synchronized WarmJvm of(Build build) throws IOException {
    if (!STARTED.containsKey(build)) {
      STARTED.put(build, new WarmJvm(build));
    }
    return STARTED.get(build);
  }

  private synchronized String exchange(String line) throws IOException {
    int start = Product.read(log).length();
    process.getOutputStream().write((line + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
    String finished = "(?s).*" + SEPARATOR + "\\d+\n";
    Product.await()
        .pollInterval(Duration.ofMillis(20))
        .until(() -> Product.read(log).substring(start).matches(finished) || !process.isAlive());
    return Product.read(log).substring(start);
  }
}
