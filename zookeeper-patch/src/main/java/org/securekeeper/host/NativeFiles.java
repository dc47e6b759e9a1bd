package org.securekeeper.host;

import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Finds the enclaves and their library: where a setting says, beside the jar, or inside it. */
public final class NativeFiles {
  private static final String INSIDE = "/META-INF/securekeeper/";
  private static final List<String> NAMES =
      List.of("libsecurekeeper.so", "entry.enclave", "counter.enclave", "platform");

  private NativeFiles() {}

  public static Path besideJar() throws IOException {
    try {
      return Path.of(NativeFiles.class.getProtectionDomain().getCodeSource().getLocation().toURI())
          .resolveSibling("native");
    } catch (URISyntaxException e) {
      throw new IOException("Cannot find the native files. Set securekeeper.nativeDir.", e);
    }
  }

  static Path locate(Settings settings) throws IOException {
    if (settings.nativeDir() != null) {
      return settings.nativeDir();
    }
    if (Files.exists(besideJar()) || NativeFiles.class.getResource(INSIDE + "platform") == null) {
      return besideJar();
    }
    // Not to /tmp, which may forbid running code, and is cleaned while a server still needs them.
    Path folder = settings.keyDir().resolve("native");
    SafeFiles.createPrivateDirectories(folder);
    for (String name : NAMES) {
      try (InputStream resource = NativeFiles.class.getResourceAsStream(INSIDE + name)) {
        byte[] content = resource.readAllBytes();
        Path file = folder.resolve(name);
        if (!Files.exists(file) || !Arrays.equals(content, Files.readAllBytes(file))) {
          SafeFiles.write(file, content);
        }
      }
    }
    return folder;
  }
}
