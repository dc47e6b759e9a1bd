package org.securekeeper.host.internal.startup;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.securekeeper.jni.Images;
import org.securekeeper.protocol.internal.files.Installation;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** Finds the enclaves and their library: where a setting says, beside the jar, or inside it. */
final class NativeFiles {
  private static final String INSIDE = "/META-INF/securekeeper/";

  private NativeFiles() {}

  static Path locate(Settings settings) throws IOException {
    if (settings.nativeDir() != null) {
      return settings.nativeDir();
    }
    Path besideJar = Installation.nativeFolder();
    if (Files.exists(besideJar) || NativeFiles.class.getResource(INSIDE + "platform") == null) {
      return besideJar;
    }
    // Not to /tmp, which may forbid running code, and is cleaned while a server still needs them.
    Path folder = settings.keyDir().resolve("native");
    SafeFiles.createPrivateDirectories(folder);
    unpack("libsecurekeeper.so", folder);
    for (Images.Kind kind : Images.Kind.values()) {
      unpack(kind + ".enclave", folder);
    }
    unpack("platform", folder);
    return folder;
  }

  private static void unpack(String name, Path folder) throws IOException {
    try (InputStream resource = NativeFiles.class.getResourceAsStream(INSIDE + name)) {
      byte[] content = resource.readAllBytes();
      Path file = folder.resolve(name);
      if (!Files.exists(file) || !Arrays.equals(content, Files.readAllBytes(file))) {
        SafeFiles.write(file, content);
      }
    }
  }
}
