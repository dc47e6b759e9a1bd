package org.securekeeper.host;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Images;

/** What a replica checks before it starts. */
@Deprecated
public final class Preflight {
  public static final String WHY_UNUSED =
      org.securekeeper.host.internal.startup.Preflight.WHY_UNUSED;

  private final org.securekeeper.host.internal.startup.Preflight target;

  public Preflight(@Nullable ServerFile file) throws IOException {
    target =
        new org.securekeeper.host.internal.startup.Preflight(file == null ? null : file.target());
  }

  public Settings settings() {
    return new Settings(target.settings());
  }

  public List<Path> dataFolders() {
    return target.dataFolders();
  }

  public List<String> unusedSettings() {
    return target.unusedSettings();
  }

  public Images images() throws IOException {
    return target.images();
  }

  public @Nullable SealedKeys keys(KeyFolder folder, Enclaves enclaves, Consumer<String> warning)
      throws IOException {
    var keys = target.deployment(folder.target, new EnclaveFactory(enclaves), warning).keys();
    return keys == null ? null : new SealedKeys(keys);
  }
}
