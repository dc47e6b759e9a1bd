package org.securekeeper.host.internal.provisioning;

import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.EnclaveError;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.ForeignDataException;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The keys that one deployment has in force on this replica, and the rules for replacing them. */
public final class KeysInForce {
  private static final Logger LOG = LoggerFactory.getLogger(KeysInForce.class);

  private final KeyFolder folder;
  private final String deployment;
  private final Consumer<SealedKeys> onNewKeys;
  private @Nullable Ownership required;
  private volatile @Nullable SealedKeys keys;

  /**
   * Starts from {@code keys}, or from none.
   *
   * @param required whose the data is; null if there is none yet, so that any key set will do
   * @param onNewKeys gets each new bundle before the owner hears that it is in force
   */
  public KeysInForce(
      KeyFolder folder,
      String deployment,
      @Nullable Ownership required,
      @Nullable SealedKeys keys,
      Consumer<SealedKeys> onNewKeys) {
    this.folder = folder;
    this.deployment = deployment;
    this.required = required;
    this.keys = keys;
    this.onNewKeys = onNewKeys;
  }

  /** The deployment's id, in hex. */
  public String deployment() {
    return deployment;
  }

  /** Null until the first keys have come. */
  public @Nullable SealedKeys keys() {
    return keys;
  }

  /** Of the bundle in force; 0 if there is none. */
  long serial() {
    SealedKeys current = keys;
    return current == null ? 0 : current.manifest().serial();
  }

  KeyFolder folder() {
    return folder;
  }

  /**
   * Stores newer keys and puts them in force, or leaves the keys as they are.
   *
   * @param deposit empty to keep the last one. It is written first, so it is never the older.
   * @param expected the serial whose deposit the sender has read; null if it has read none. Two key
   *     services may be at work, and neither must replace a bundle that it knows nothing of.
   */
  synchronized void adopt(SealedKeys newer, byte[] deposit, @Nullable Long expected)
      throws IOException {
    SealedKeys current = keys;
    long serial = newer.manifest().serial();
    if (current != null && serial <= current.manifest().serial()) { // overtaken since its challenge
      throw new RefusedException(EnclaveError.BUNDLE_SERIAL.text());
    }
    if (expected != null && expected != serial()) {
      throw new RefusedException(
          "it has just got a bundle from elsewhere, which this one might undo");
    }
    Ownership offered = newer.manifest().ownership();
    if (required != null && !required.equals(offered)) {
      throw new ForeignDataException(
          "its data is under %s, and the bundle is for %s. Give it the data folder that rekey made"
              .formatted(required, offered));
    }
    if (deposit.length > 0) {
      folder.keep(deposit);
    }
    folder.write(newer);
    required = offered;
    keys = newer;
    onNewKeys.accept(newer);
    LOG.info("Bundle {} is in force", serial);
  }
}
