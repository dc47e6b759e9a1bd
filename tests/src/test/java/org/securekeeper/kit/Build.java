package org.securekeeper.kit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One build's dist folder, and the further environment variables that its commands get. */
public record Build(Path dist, Map<String, String> environment) {
  public static final Build TODAY = new Build(Product.DIST, Map.of());

  public Build with(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(environment);
    all.putAll(more);
    return new Build(dist, all);
  }

  public Path launcher() {
    return dist.resolve("bin/securekeeper");
  }

  public Path nativeFolder() {
    return dist.resolve("lib/native");
  }

  /** Its own jars and those of its libraries. */
  public List<Path> jars() throws IOException {
    try (Stream<Path> files = Files.list(dist.resolve("lib"))) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
  }

  public String classPath() throws IOException {
    return jars().stream().map(Path::toString).collect(Collectors.joining(":"));
  }

  /** Flags for a quick start. */
  public String jvmFlags() {
    return Stream.concat(Product.LIGHT_JVM.stream(), classArchive().stream())
        .collect(Collectors.joining(" "));
  }

  /** The flag for the archive of `make class-cache`, which only today's build has. */
  List<String> classArchive() {
    Path archive = dist.resolveSibling("build/classes.jsa");
    return Files.exists(archive) ? List.of("-XX:SharedArchiveFile=" + archive) : List.of();
  }

  public ProcessBuilder command(Object... arguments) {
    ProcessBuilder builder = Product.process(arguments);
    builder.command().add(0, launcher().toString());
    builder.environment().put("SECUREKEEPER_JVM_FLAGS", jvmFlags());
    builder.environment().putAll(environment);
    return builder;
  }

  public Product.Result run(Object... arguments) throws Exception {
    return Product.run(command(arguments));
  }

  /** The same for a short command on absolute paths, in a {@link WarmJvm} where one will do. */
  public Product.Result runBriefly(Object... arguments) throws Exception {
    return equals(TODAY) ? WarmJvm.resultOf(this, arguments) : run(arguments);
  }
}
