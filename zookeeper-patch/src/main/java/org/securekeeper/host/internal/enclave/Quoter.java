package org.securekeeper.host.internal.enclave;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.securekeeper.jni.Enclave;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.messages.Offer;
import org.securekeeper.protocol.internal.messages.Request;

/**
 * Gets enclaves' answers to a challenge, with the platform's evidence. Intel's quoting library asks
 * a service over the network, tries for a minute, and cannot be interrupted. So it runs on a thread
 * of its own, which a caller can give up on.
 */
public final class Quoter {
  /** Half of what the owner waits for an answer, so that the owner hears the cause. */
  private static final int PATIENCE_SECONDS = 15;

  private static final String STUCK =
      "Intel's quoting library has not answered for "
          + PATIENCE_SECONDS
          + " s: check that this machine reaches the pccs_url of /etc/sgx_default_qcnl.conf";

  private final Enclaves platform;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(new DefaultThreadFactory("securekeeper-quotes", true));
  private Future<byte[]> last = CompletableFuture.completedFuture(new byte[0]);

  Quoter(Enclaves platform) {
    this.platform = platform;
  }

  /** Fails at once while the library is stuck in an earlier call. */
  public synchronized PerKind<Offer> offers(PerKind<Enclave> enclaves, Request.Challenge challenge)
      throws IOException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
    byte[] body =
        new WireWriter()
            .bytes(challenge.deployment())
            .bytes(challenge.nonce())
            .bytes(await(platform::reportTarget, deadline))
            .toBytes();
    return PerKind.from(
        kind -> {
          WireReader answer = new WireReader(enclaves.get(kind).call(FrameType.CHALLENGE, body));
          byte[] claims = answer.sized();
          byte[] report = answer.rest();
          return new Offer(claims, await(() -> platform.evidence(report), deadline));
        });
  }

  private byte[] await(Callable<byte[]> call, long deadline) throws IOException {
    if (!last.isDone()) {
      throw new MachineException(STUCK);
    }
    last = thread.submit(call);
    try {
      return last.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNull(e.getCause());
      throw new MachineException(String.valueOf(cause.getMessage()), cause);
    } catch (TimeoutException e) {
      throw new MachineException(STUCK, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new MachineException("the replica is stopping", e);
    }
  }
}
