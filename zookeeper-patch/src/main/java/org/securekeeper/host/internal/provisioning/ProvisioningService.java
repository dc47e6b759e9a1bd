package org.securekeeper.host.internal.provisioning;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.host.internal.verified.VerifiedHistory;
import org.securekeeper.protocol.internal.messages.Occupancy;

/**
 * Admits a bounded number of provisioning conversations with one deployment, and runs them off the
 * event loops.
 */
public final class ProvisioningService {
  private static final int CONVERSATIONS_MAX = 8;

  private final EnclaveFactory enclaves;
  private final KeysInForce inForce;
  private final Executor thread;
  private final Supplier<Occupancy> occupancy;
  private final Supplier<@Nullable VerifiedHistory> history;
  private final Semaphore places = new Semaphore(CONVERSATIONS_MAX);
  private final CompletableFuture<Void> provisioned = new CompletableFuture<>();

  /**
   * {@code thread} must run its tasks one at a time. {@code history} gives null if there is none.
   */
  public ProvisioningService(
      EnclaveFactory enclaves,
      KeysInForce inForce,
      Executor thread,
      Supplier<Occupancy> occupancy,
      Supplier<@Nullable VerifiedHistory> history) {
    this.history = history;
    this.occupancy = occupancy;
    this.enclaves = enclaves;
    this.inForce = inForce;
    this.thread = thread;
  }

  /** Null until the first keys have come. */
  public @Nullable SealedKeys keys() {
    return inForce.keys();
  }

  /** Completes when there are keys, and a challenger has left since they came. */
  public CompletableFuture<Void> provisioned() {
    return provisioned;
  }

  /**
   * A new conversation, unless too many are going on.
   *
   * @param role gives the replica's role for a status report
   */
  public @Nullable Admitted begin(Supplier<String> role) {
    return places.tryAcquire()
        ? new Admitted(new Conversation(enclaves, inForce, role, occupancy, history))
        : null;
  }

  /** A conversation that holds one of the places. Any thread may use it. */
  public final class Admitted {
    private final Conversation conversation;
    private volatile boolean usedThread;

    private Admitted(Conversation conversation) {
      this.conversation = conversation;
    }

    /** The whole message that answers {@code request}. A status waits for no other's quote. */
    public CompletableFuture<byte[]> answer(byte[] request) {
      VerifiedHistory verified = history.get();
      if (Conversation.isQuick(request) && (verified == null || !verified.isResting())) {
        return CompletableFuture.completedFuture(conversation.answer(request));
      }
      usedThread = true;
      return CompletableFuture.supplyAsync(() -> conversation.answer(request), thread);
    }

    /** Gives the place back. Call it once. */
    public void end() {
      if (!usedThread) {
        places.release();
        return;
      }
      thread.execute(
          () -> {
            conversation.close();
            places.release();
            if (keys() != null) {
              provisioned.complete(null);
            }
          });
    }
  }
}
