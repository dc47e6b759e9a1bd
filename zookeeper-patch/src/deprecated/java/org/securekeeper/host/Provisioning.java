package org.securekeeper.host;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.host.internal.provisioning.KeysInForce;
import org.securekeeper.host.internal.provisioning.ProvisioningService;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.protocol.internal.messages.Occupancy;

/** The replica's side of provisioning. */
@Deprecated
public final class Provisioning {
  final ProvisioningService target;

  public Provisioning(
      Enclaves enclaves,
      KeyFolder folder,
      String deployment,
      @Nullable Ownership required,
      @Nullable SealedKeys keys,
      Executor thread) {
    this(
        new ProvisioningService(
            new EnclaveFactory(enclaves),
            new KeysInForce(
                folder.target,
                deployment,
                required == null ? null : required.target(),
                keys == null ? null : keys.target(),
                newer -> {}),
            thread,
            () -> Occupancy.UNKNOWN,
            () -> null));
  }

  Provisioning(ProvisioningService target) {
    this.target = target;
  }

  public @Nullable SealedKeys keys() {
    var keys = target.keys();
    return keys == null ? null : new SealedKeys(keys);
  }

  public @Nullable Conversation begin(Supplier<String> role) {
    var admitted = target.begin(role);
    return admitted == null ? null : new Conversation(admitted);
  }

  /** What one connection says and is told. */
  @SuppressWarnings("ClassCanBeStatic") // release 1 had it so
  public final class Conversation {
    private final ProvisioningService.Admitted admitted;

    private Conversation(ProvisioningService.Admitted admitted) {
      this.admitted = admitted;
    }

    public CompletableFuture<byte[]> answer(byte[] request) {
      return admitted.answer(request);
    }

    public void end() {
      admitted.end();
    }
  }
}
