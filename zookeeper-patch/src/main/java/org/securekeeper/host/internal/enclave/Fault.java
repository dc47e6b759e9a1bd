package org.securekeeper.host.internal.enclave;

import java.io.IOException;
import org.securekeeper.jni.Frame;
import org.securekeeper.jni.Refusal;
import org.securekeeper.protocol.EnclaveError;

/**
 * Why a connection ends, or why one of its requests fails.
 *
 * @param kind an {@link EnclaveError} or a {@link Host}; its name is the label in the metrics
 * @param message for the log. It never holds a client's text.
 */
public record Fault(Enum<?> kind, String message) {
  /** What the host notices by itself. */
  public enum Host {
    /** The handshake took too long. */
    TIMEOUT,
    /** The handshake waited too long to begin. */
    STALLED,
    NO_ENCLAVE,
    ENCLAVE_LOST,
    /** ZooKeeper's authentication provider refused the certificate. */
    AUTHENTICATION
  }

  public Fault(Enum<?> kind, IOException cause) {
    this(kind, String.valueOf(cause.getMessage()));
  }

  /** What an enclave reports in a FAILED or NOTICE frame. */
  public static Fault of(Frame frame) {
    Refusal refusal = Refusal.of(frame);
    return new Fault(refusal.error(), refusal);
  }

  public boolean is(EnclaveError error) {
    return kind == error;
  }
}
