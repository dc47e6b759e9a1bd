package org.securekeeper.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.Enclave;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Frame;
import org.securekeeper.jni.Images.Kind;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The replica's side of provisioning. Each challenge gets enclaves of its own, so nobody's
 * challenge disturbs the live ones. All of it runs on one thread, off the event loops.
 */
public final class Provisioning {
  private static final Logger LOG = LoggerFactory.getLogger(Provisioning.class);
  private static final int CONVERSATIONS_MAX = 8;

  private final Enclaves enclaves;
  private final KeyFolder folder;
  private final String deployment;
  private volatile @Nullable Ownership required;
  private final Executor thread;
  private final Semaphore conversations = new Semaphore(CONVERSATIONS_MAX);
  private final CompletableFuture<Void> provisioned = new CompletableFuture<>();
  private volatile @Nullable SealedKeys keys;
  private Consumer<SealedKeys> follower = newer -> {};

  public Provisioning(
      Enclaves enclaves,
      KeyFolder folder,
      String deployment,
      @Nullable Ownership required,
      @Nullable SealedKeys keys,
      Executor thread) {
    this.enclaves = enclaves;
    this.folder = folder;
    this.deployment = deployment;
    this.keys = keys;
    this.required = required;
    this.thread = thread;
  }

  public @Nullable SealedKeys keys() {
    return keys;
  }

  /** Completes when the conversation that brought the first keys has ended. */
  CompletableFuture<Void> provisioned() {
    return provisioned;
  }

  /**
   * From now on {@code follower} gets each new bundle before the owner hears that it is in force.
   */
  synchronized void follow(Consumer<SealedKeys> follower) {
    this.follower = follower;
  }

  /** A new conversation, unless too many are going on. */
  public @Nullable Conversation begin(Supplier<String> role) {
    return conversations.tryAcquire() ? new Conversation(role) : null;
  }

  private synchronized void adopt(SealedKeys newer) throws IOException {
    SealedKeys current = keys;
    if (current != null
        && newer.facts().serial() <= current.facts().serial()) { // overtaken since its challenge
      throw new IOException("the bundle's serial is not higher than the one in force");
    }
    Ownership offered = newer.facts().ownership();
    if (required != null && !required.equals(offered)) {
      throw new IOException(
          "its data is under "
              + required
              + ", and the bundle is for "
              + offered
              + ". Give it the data folder that rekey made");
    }
    folder.write(newer);
    required = offered;
    keys = newer;
    follower.accept(newer);
    LOG.info("Bundle {} is in force", newer.facts().serial());
  }

  /** What one connection says and is told. */
  public final class Conversation {
    private final List<Enclave> challenged = new ArrayList<>();

    private final Supplier<String> role;

    private Conversation(Supplier<String> role) {
      this.role = role;
    }

    /** The whole message that answers {@code request}. */
    public CompletableFuture<byte[]> answer(byte[] request) {
      return CompletableFuture.supplyAsync(
          () -> {
            try {
              return Wire.message(Wire.OK, handle(Wire.split(request)));
            } catch (IOException e) {
              LOG.warn("Refused a provisioning request: {}", e.getMessage());
              return Wire.message(Wire.REFUSED, String.valueOf(e.getMessage()).getBytes(UTF_8));
            }
          },
          thread);
    }

    private byte[][] handle(List<byte[]> request) throws IOException {
      String verb = request.isEmpty() ? "" : new String(request.get(0), UTF_8);
      if (verb.equals(Wire.STATUS)) {
        SealedKeys current = keys;
        return new byte[][] {
          current == null ? new byte[0] : current.manifest(),
          role.get().getBytes(UTF_8),
          enclaves.images().platform().getBytes(UTF_8),
          enclaves.measurement(Kind.ENTRY)
        };
      } else if (verb.equals(Wire.CHALLENGE) && request.size() == 3) {
        return challenge(request.get(1), request.get(2));
      } else if (verb.equals(Wire.INSTALL) && request.size() == 3) {
        install(request.get(1), request.get(2));
        return new byte[0][];
      }
      throw new IOException("the request is not one of the provisioning protocol");
    }

    private byte[][] challenge(byte[] claimed, byte[] nonce) throws IOException {
      if (!HexFormat.of().formatHex(claimed).equals(deployment) || nonce.length != 32) {
        throw new IOException("this replica belongs to another deployment, " + deployment);
      }
      closeEnclaves();
      SealedKeys current = keys;
      byte[] target = enclaves.reportTarget();
      byte[] challenge =
          ByteBuffer.allocate(64 + target.length).put(claimed).put(nonce).put(target).array();
      List<byte[]> answers = new ArrayList<>();
      for (Kind kind : Kind.values()) {
        Enclave enclave =
            current == null
                ? enclaves.create(kind)
                : SealedKeys.start(enclaves, kind, current.of(kind));
        challenged.add(enclave);
        byte[] answer = enclave.call(Frame.CHALLENGE, challenge);
        int end = Integer.BYTES + ByteBuffer.wrap(answer).getInt();
        answers.add(Arrays.copyOfRange(answer, Integer.BYTES, end));
        answers.add(enclaves.evidence(Arrays.copyOfRange(answer, end, answer.length)));
      }
      return answers.toArray(new byte[0][]);
    }

    private void install(byte[] entry, byte[] counter) throws IOException {
      if (challenged.size() != 2) {
        throw new IOException("the bundle answers a challenge that is not the current one");
      }
      try {
        byte[] sealedEntry = challenged.get(0).call(Frame.INSTALL, entry);
        byte[] sealedCounter = challenged.get(1).call(Frame.INSTALL, counter);
        adopt(new SealedKeys(Wire.split(entry).get(0), sealedEntry, sealedCounter));
      } finally {
        closeEnclaves();
      }
    }

    private void closeEnclaves() {
      challenged.forEach(Enclave::close);
      challenged.clear();
    }

    /** Call it once. */
    public void end() {
      thread.execute(
          () -> {
            closeEnclaves();
            conversations.release();
            if (keys != null) {
              provisioned.complete(null);
            }
          });
    }
  }
}
