package org.securekeeper.kit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** Looks for secrets in all that a host has: its files, and dumps of its JVM's heap. */
public final class HostScan {
  private static final int CHUNK = 8 << 20;
  private static final int OVERLAP = 1024;

  private HostScan() {}

  /** Dumps each heap, garbage included, and returns "SECRET in FILE" for each find. */
  public static Set<String> find(Server server, String... secrets) throws Exception {
    Set<String> finds = new TreeSet<>();
    for (int k = 1; k <= server.replicas(); k++) {
      Path dump = dumpHeap(server.pid(k), Path.of(System.getProperty("java.io.tmpdir")));
      try (Stream<Path> files = Files.walk(server.host(k))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          scan(file, secrets, finds);
        }
      }
      scan(dump, secrets, finds);
      SafeFiles.deleteTree(dump.getParent());
    }
    return finds;
  }

  /** Writes the heap and its garbage to a new folder in {@code folder}: jcmd overwrites nothing. */
  public static Path dumpHeap(long pid, Path folder) throws Exception {
    Path dump = Files.createTempDirectory(folder, "heap").resolve("heap.hprof");
    Product.run(Product.process(Product.jdkTool("jcmd"), pid, "GC.heap_dump", "-all", dump)).ok();
    return dump;
  }

  private static void scan(Path file, String[] secrets, Set<String> finds) throws Exception {
    try (InputStream input = Files.newInputStream(file)) {
      String tail = "";
      for (byte[] chunk = input.readNBytes(CHUNK);
          chunk.length > 0;
          chunk = input.readNBytes(CHUNK)) {
        String text = tail + new String(chunk, ISO_8859_1);
        for (String secret : secrets) {
          if (forms(secret).stream().anyMatch(text::contains)) {
            finds.add(secret + " in " + file.getFileName());
          }
        }
        tail = text.substring(Math.max(0, text.length() - OVERLAP));
      }
    }
  }

  private static List<String> forms(String secret) {
    return List.of(
        new String(secret.getBytes(UTF_8), ISO_8859_1),
        new String(secret.getBytes(UTF_16BE), ISO_8859_1),
        new String(secret.getBytes(UTF_16LE), ISO_8859_1),
        HexFormat.of().formatHex(secret.getBytes(UTF_8)));
  }
}
