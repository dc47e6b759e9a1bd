package org.securekeeper.kit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** What `make` built, and how tests run it. */
public final class Product {
  public static final Path ROOT = Path.of(System.getProperty("project.root"));
  public static final Path DIST = ROOT.resolve("dist");

  /** For a JVM that ends soon, and would spend a quarter of its time compiling. */
  public static final List<String> LIGHT_JVM =
      List.of("-XX:TieredStopAtLevel=1", "-XX:CompileThresholdScaling=4", "-XX:+UseSerialGC");

  public static final String JSIG = System.getProperty("java.home") + "/lib/libjsig.so";

  /** How a command ended, with its standard output and error as one text. */
  public record Result(int code, String output) {
    public String ok() {
      assertThat(code).as(output).isZero();
      return output;
    }

    /** Of a command that has succeeded, and prints an object a line. */
    public List<JsonNode> jsonLines() throws IOException {
      ObjectMapper json = new ObjectMapper();
      List<JsonNode> all = new ArrayList<>();
      for (String line : ok().lines().filter(one -> one.startsWith("{")).toList()) {
        all.add(json.readTree(line));
      }
      return all;
    }

    public String failed() {
      assertThat(code).as(output).isEqualTo(1);
      assertThat(output).doesNotContain("\tat ");
      return output;
    }
  }

  private Product() {}

  public static ConditionFactory await() {
    return Awaitility.await()
        .atMost(Duration.ofSeconds(90))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .pollInSameThread()
        .ignoreExceptions();
  }

  public static ProcessBuilder process(Object... words) {
    ProcessBuilder builder =
        new ProcessBuilder(
            Stream.of(words).map(String::valueOf).collect(Collectors.toCollection(ArrayList::new)));
    builder.environment().remove("LD_PRELOAD");
    builder.environment().put("SECUREKEEPER_JVM_FLAGS", String.join(" ", LIGHT_JVM));
    return builder.redirectErrorStream(true);
  }

  public static ProcessBuilder command(Object... arguments) {
    return Build.TODAY.command(arguments);
  }

  public static Result securekeeper(Object... arguments) throws Exception {
    return run(command(arguments));
  }

  public static Result python(Object... arguments) throws Exception {
    ProcessBuilder builder = process(arguments);
    builder.command().add(0, "python3");
    builder.environment().put("PYTHONPATH", ROOT.resolve("build/python").toString());
    return run(builder.directory(ROOT.toFile()));
  }

  public static Result run(ProcessBuilder builder) throws Exception {
    Path output = Files.createTempFile("securekeeper", ".out");
    Process process = builder.redirectOutput(output.toFile()).start();
    try {
      process.getOutputStream().close();
      assertThat(process.waitFor(120, TimeUnit.SECONDS)).as(() -> read(output)).isTrue();
      return new Result(process.exitValue(), read(output));
    } finally {
      stop(process.toHandle());
      Files.delete(output);
    }
  }

  /** Starts a process that writes to {@code log}, and that does not outlive this JVM. */
  public static Process start(ProcessBuilder builder, Path log) throws IOException {
    Process process =
        builder.redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile())).start();
    Thread hook = new Thread(() -> stop(process.toHandle()));
    Runtime.getRuntime().addShutdownHook(hook);
    // Another process may get its id later.
    process.onExit().thenRun(() -> Runtime.getRuntime().removeShutdownHook(hook));
    return process;
  }

  public static void stop(ProcessHandle process) {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }

  public static String read(Path file) {
    try {
      return Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  public static String platform() {
    return read(DIST.resolve("lib/native/platform")).strip();
  }

  public static String jdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  /**
   * A JVM for one of ZooKeeper's main classes, on the given server jar and ZooKeeper's libraries.
   */
  public static ProcessBuilder zooKeeper(
      Path serverJar, List<String> flags, String main, Path zooCfg) throws IOException {
    ProcessBuilder builder = process(jdkTool("java"));
    try (Stream<Path> files = Files.list(DIST.resolve("lib"))) {
      String libraries =
          files
              .map(Path::toString)
              .filter(f -> f.matches(".*/(?!securekeeper-)[^/]*\\.jar"))
              .collect(Collectors.joining(":"));
      builder.command().addAll(LIGHT_JVM);
      builder
          .command()
          .add("-Dlogback.configurationFile=" + ROOT.resolve("cli/src/main/resources/logback.xml"));
      builder.command().addAll(flags);
      builder
          .command()
          .addAll(List.of("-cp", serverJar + ":" + libraries, main, zooCfg.toString()));
    }
    return builder;
  }
}
