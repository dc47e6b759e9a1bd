package org.securekeeper.owner.internal.witness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.securekeeper.protocol.internal.files.CheckedFile;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * An open witness's folder. Only one process has it open at a time.
 *
 * <p>The state is rewritten in place, so it needs no new room on the disk. Its file has two halves,
 * which take turns, so a write that is torn leaves the last state whole. Each half has the state
 * twice, so that damage to one copy does not pass for such a write and take an anchor back.
 */
public final class WitnessFolder implements AutoCloseable {
  private static final CheckedFile IDENTITY = new CheckedFile("witness");
  private static final String IDENTITY_FILE = "identity";
  private static final String STATE_FILE = "state";
  private static final int VERSION = 1;
  private static final int COPY_SIZE = 4096;
  private static final int COPIES = 4;

  private final Path folder;
  private final String address;
  private final byte[] ownerKey;
  private final FileChannel file;
  private long generation = -1;
  private @Nullable WitnessState state;

  private WitnessFolder(Path folder, String address, byte[] ownerKey, FileChannel file) {
    this.folder = folder;
    this.address = address;
    this.ownerKey = ownerKey;
    this.file = file;
  }

  /** Makes it whole or not at all. */
  static void create(Path folder, String address, byte[] ownerKey, WitnessState first)
      throws IOException {
    SafeFiles.createFolder(
        folder,
        temporary -> {
          IDENTITY.write(
              temporary.resolve(IDENTITY_FILE),
              new WireWriter().sized(address.getBytes(UTF_8)).bytes(ownerKey));
          SafeFiles.write(
              temporary.resolve(STATE_FILE),
              new WireWriter().bytes(half(0, first)).bytes(half(1, first)).toBytes());
        });
  }

  public static WitnessFolder open(Path folder) throws IOException {
    if (!Files.exists(folder.resolve(IDENTITY_FILE))) {
      throw new BadInputException(
          folder
              + " is not a witness's folder. The owner makes one with 'init --witness' or 'witness replace'.");
    }
    WireReader identity = IDENTITY.read(folder.resolve(IDENTITY_FILE));
    String address = new String(identity.sized(), UTF_8);
    byte[] ownerKey = identity.bytes(Format.KEY_SIZE);
    if (!Files.exists(folder.resolve(STATE_FILE))) {
      throw lost(folder);
    }
    FileChannel file =
        FileChannel.open(
            folder.resolve(STATE_FILE), StandardOpenOption.READ, StandardOpenOption.WRITE);
    try {
      if (file.tryLock() == null) {
        throw new MachineException("Another witness is running from " + folder + ".");
      }
      WitnessFolder opened = new WitnessFolder(folder, address, ownerKey, file);
      opened.readState();
      file.force(false); // a killed process may have left its last write unsynced
      return opened;
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  private static DamagedFileException lost(Path folder) {
    return new DamagedFileException(
        folder.resolve(STATE_FILE)
            + " is missing or damaged, or has a format that needs a newer release. Never restore it from a copy: have the owner run 'witness replace'.");
  }

  private void readState() throws IOException {
    byte[] all = Channels.newInputStream(file).readNBytes(COPIES * COPY_SIZE + 1);
    int damaged = 0;
    for (int copy = 0; copy < COPIES && all.length == COPIES * COPY_SIZE; copy++) {
      byte[] body = Arrays.copyOfRange(all, copy * COPY_SIZE, (copy + 1) * COPY_SIZE);
      damaged += takeIfNewer(new WireReader(body)) ? 0 : 1;
    }
    if (state == null || damaged > COPIES / 2) {
      throw lost(folder);
    }
  }

  /** Returns whether the copy is whole. */
  private boolean takeIfNewer(WireReader copy) {
    try {
      byte[] body = copy.sized();
      WireReader in = new WireReader(body);
      if (!Arrays.equals(Sha256.of(body), copy.bytes(Format.HASH_SIZE)) || in.u32() != VERSION) {
        return false;
      }
      long found = in.u64();
      if (found > generation) {
        state = WitnessState.read(in);
        generation = found;
      }
      return true;
    } catch (MalformedMessageException torn) {
      return false;
    }
  }

  private static byte[] half(long generation, WitnessState state) {
    byte[] body = new WireWriter().u32(VERSION).u64(generation).bytes(state.encode()).toBytes();
    byte[] copy = new WireWriter().sized(body).bytes(Sha256.of(body)).toBytes();
    return ByteBuffer.allocate(2 * COPY_SIZE).put(0, copy).put(COPY_SIZE, copy).array();
  }

  /** Where the owner and the replicas look for this witness, as HOST:PORT. */
  public String address() {
    return address;
  }

  byte[] ownerKey() {
    return ownerKey;
  }

  WitnessState state() {
    return Objects.requireNonNull(state);
  }

  /** The last checkpoint of an era stays in a file of its own. */
  void save(WitnessState next) throws IOException {
    int era = state().membership().era();
    if (next.membership().era() != era) {
      new CheckedFile("era")
          .write(folder.resolve("era-" + era), state().tip().writeTo(new WireWriter()));
    }
    ByteBuffer half = ByteBuffer.wrap(half(generation + 1, next));
    long at = (generation + 1) % 2 * half.capacity();
    while (half.hasRemaining()) {
      file.write(half, at + half.position());
    }
    file.force(false);
    generation++;
    state = next;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
