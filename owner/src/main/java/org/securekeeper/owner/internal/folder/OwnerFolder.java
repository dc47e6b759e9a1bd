package org.securekeeper.owner.internal.folder;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.securekeeper.attest.P256;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.crypto.Authority;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.owner.internal.state.Decisions;
import org.securekeeper.owner.internal.state.Journal;
import org.securekeeper.owner.internal.state.KeyRing;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.owner.internal.state.ServerCa;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * An open owner's folder. Only one process has it open at a time; the next one waits. A folder that
 * this user cannot write opens too, for whatever changes nothing.
 */
public final class OwnerFolder implements StateStore, AutoCloseable {
  /**
   * What a new folder is made from.
   *
   * @param clientCas empty to have a new one made
   * @param clientCaKey the key of the first of them, if it is at hand
   * @param sharing null for one owner. Otherwise the passphrase is not used.
   */
  public record Options(
      @Nullable String passphrase,
      boolean insecurePlatform,
      Set<String> measurements,
      List<X509Certificate> clientCas,
      @Nullable PrivateKey clientCaKey,
      @Nullable Sharing sharing) {
    /** For one owner. */
    public Options(
        @Nullable String passphrase,
        boolean insecurePlatform,
        Set<String> measurements,
        List<X509Certificate> clientCas,
        @Nullable PrivateKey clientCaKey) {
      this(passphrase, insecurePlatform, measurements, clientCas, clientCaKey, null);
    }

    /** Leaves out the passphrase and the key. */
    @Override
    public String toString() {
      return "a new folder for the measurements " + measurements;
    }
  }

  /**
   * The members of a folder that is shared from the start, and its first charter's permit, if any.
   */
  public record Sharing(Council council, List<String> permit) {}

  private final Path folder;
  private final FileChannel lock;
  private final boolean writable;
  private StateStore store;

  private OwnerFolder(Path folder, FileChannel lock, boolean writable, StateStore store) {
    this.folder = folder;
    this.lock = lock;
    this.writable = writable;
    this.store = store;
  }

  public static boolean exists(Path folder) {
    return Files.exists(folder.resolve(SoleStore.STATE));
  }

  /** Makes a new deployment in {@code folder}, whole or not at all. */
  public static void create(Path folder, Options options) throws IOException {
    create(folder, options, (state, secrets) -> state);
  }

  /** Changes a state that is not stored yet. */
  public interface Amendment {
    OwnerState of(OwnerState state, Secrets secrets) throws IOException, GeneralSecurityException;
  }

  public static void create(Path folder, Options options, Amendment amendment) throws IOException {
    SafeFiles.createFolder(
        folder,
        temporary -> {
          try {
            fill(temporary, options, amendment);
          } catch (GeneralSecurityException e) {
            throw new MachineException("Cannot make the owner's keys: " + e.getMessage(), e);
          }
        });
  }

  private static void fill(Path folder, Options options, Amendment amendment)
      throws IOException, GeneralSecurityException {
    KeyPair signing = Crypto.newP256();
    byte[] oneOfOne = {1, 1};
    byte[] owners =
        new WireWriter().bytes(oneOfOne).bytes(P256.encode(signing.getPublic())).toBytes();
    Authority serverCa = Authority.create(Authority.Kind.SERVER, Sha256.of(owners));

    List<X509Certificate> clientCas = options.clientCas();
    var clientCaKey = options.clientCaKey();
    if (clientCas.isEmpty()) {
      Authority clientCa = Authority.create(Authority.Kind.CLIENT, Sha256.of(owners));
      clientCas = List.of(clientCa.certificate());
      clientCaKey = clientCa.key();
    }
    List<byte[]> encoded = Certificates.encode(clientCas);
    Secrets secrets =
        new Secrets(
            Crypto.random(Format.KEY_SIZE),
            signing.getPrivate().getEncoded(),
            serverCa.key().getEncoded(),
            clientCaKey == null ? null : clientCaKey.getEncoded());
    Set<String> measurements = new TreeSet<>(options.measurements());
    OwnerState plain =
        new OwnerState(
            new Charter(owners, options.insecurePlatform(), encoded, measurements, Map.of(), null),
            new ServerCa(serverCa.certificate().getEncoded(), new byte[0]),
            KeyRing.FIRST,
            Clients.NONE,
            Replicas.NONE,
            Journal.NEW,
            Witnessing.NONE);
    OwnerState state = amendment.of(plain, secrets).sealed();
    ServerCaFile.write(folder, state.serverCa());
    Sharing sharing = options.sharing();
    if (sharing == null) {
      SoleStore.create(folder, state, secrets, options.passphrase());
    } else {
      Founding.share(folder, state, secrets, sharing.council(), sharing.permit());
    }
  }

  public static OwnerFolder open(Path folder) throws IOException {
    return open(folder, true, () -> governanceOf(folder));
  }

  /** It writes nothing, not even to finish what a crash has cut short. */
  public static OwnerFolder openReadOnly(Path folder) throws IOException {
    return open(folder, false, () -> governanceOf(folder));
  }

  /** The shared folder of {@code known}, which must have lost nothing since. */
  public static OwnerFolder reopen(Governance known) throws IOException {
    return open(known.chain().owner(), true, () -> Optional.of(known.reread()));
  }

  /** Empty for a folder with one owner. */
  private interface Source {
    Optional<Governance> read() throws IOException;
  }

  private static Optional<Governance> governanceOf(Path folder) throws IOException {
    return Founding.isShared(folder) ? Optional.of(Governance.read(folder)) : Optional.empty();
  }

  private static OwnerFolder open(Path folder, boolean mayWrite, Source source) throws IOException {
    if (!exists(folder)) {
      throw new BadInputException(
          folder + " is not an owner's folder. securekeeper init makes one.");
    }
    Path lockFile = folder.resolve("lock");
    boolean writable =
        mayWrite
            && Files.isWritable(folder)
            && (Files.isWritable(lockFile) || !Files.exists(lockFile));
    FileChannel lock = // a copy may lack the lock file
        writable
            ? FileChannel.open(
                lockFile,
                StandardOpenOption.WRITE,
                Files.isSymbolicLink(lockFile)
                    ? StandardOpenOption.WRITE
                    : StandardOpenOption.CREATE)
            : FileChannel.open(Files.exists(lockFile) ? lockFile : folder.resolve(SoleStore.STATE));
    try {
      lock.lock(0, Long.MAX_VALUE, !writable);
      Governance shared = source.read().orElse(null);
      OwnerFolder opened =
          new OwnerFolder(
              folder,
              lock,
              writable,
              shared == null ? new SoleStore(folder) : new JointStore(shared, writable));
      if (writable && opened.state().charter().hasSecretInClear()) { // as release 1 left it
        opened.save(opened.state());
      }
      return opened;
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  public Path path() {
    return folder;
  }

  /** Empty if the folder has one owner. */
  public Optional<JointStore> joint() {
    return store instanceof JointStore joint ? Optional.of(joint) : Optional.empty();
  }

  @Override
  public OwnerState state() {
    return store.state();
  }

  @Override
  public Optional<Decisions> decisions() {
    return store.decisions();
  }

  @Override
  public void save(OwnerState next) throws IOException {
    if (!writable && next.equals(state())) {
      return;
    }
    requireWritable();
    try {
      store.save(next.sealed());
    } catch (GeneralSecurityException e) {
      throw new MachineException("Cannot encrypt superDigest: " + e.getMessage(), e);
    }
  }

  public boolean isWritable() {
    return writable;
  }

  public void requireWritable() throws MachineException {
    if (!writable) {
      throw JointStore.readOnly(folder);
    }
  }

  /** Of a folder with one owner. Asks for the passphrase only if the secrets are encrypted. */
  public Secrets secrets(Secrets.Passphrase passphrase)
      throws IOException, GeneralSecurityException {
    requireOneOwner();
    return SoleStore.secretsIn(folder).read(passphrase);
  }

  /** Stores this folder's {@code secrets} under another passphrase, or under none. */
  public void protect(Secrets secrets, @Nullable String passphrase)
      throws IOException, GeneralSecurityException {
    requireOneOwner();
    requireWritable();
    SoleStore.secretsIn(folder).write(secrets, passphrase);
  }

  /** Hands the folder, whose {@code secrets} these are, from its one owner to the members. */
  public void share(Secrets secrets, Council council) throws IOException, GeneralSecurityException {
    requireOneOwner();
    requireWritable();
    Founding.share(folder, state(), secrets, council, List.of());
    store = new JointStore(Governance.read(folder), writable);
  }

  private void requireOneOwner() throws BadInputException {
    if (store instanceof JointStore joint) {
      throw new BadInputException(
          "%s is shared, so it has no passphrase: it opens for %s."
              .formatted(folder, joint.chain().council()));
    }
  }

  /** Writes the file that clients trust, and returns its path. */
  public Path publish(ServerCa serverCa) throws IOException {
    requireWritable();
    return ServerCaFile.write(folder, serverCa);
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
