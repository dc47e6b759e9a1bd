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
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.securekeeper.attest.P256;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Authority;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.Clients;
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
   */
  public record Options(
      @Nullable String passphrase,
      boolean insecurePlatform,
      Set<String> measurements,
      List<X509Certificate> clientCas,
      @Nullable PrivateKey clientCaKey) {
    /** Leaves out the passphrase and the key. */
    @Override
    public String toString() {
      return "a new folder for the measurements " + measurements;
    }
  }

  private static final String STATE = "owner.json";
  private static final String JOURNAL = "journal.json";
  private static final String SECRETS = "secrets.json";
  private static final String SERVER_CA = "server-ca.pem";

  private final Path folder;
  private final FileChannel lock;
  private final boolean writable;
  private OwnerState state;

  private OwnerFolder(Path folder, FileChannel lock, boolean writable, OwnerState state) {
    this.folder = folder;
    this.lock = lock;
    this.writable = writable;
    this.state = state;
  }

  public static boolean exists(Path folder) {
    return Files.exists(folder.resolve(STATE));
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
    SecretsFile.write(folder.resolve(SECRETS), secrets, options.passphrase());
    writeServerCa(folder, state.serverCa());
    SafeFiles.write(folder.resolve(JOURNAL), JournalFile.encode(state.journal()));
    SafeFiles.write(folder.resolve(STATE), StateFile.encode(state));
  }

  public static OwnerFolder open(Path folder) throws IOException {
    if (!exists(folder)) {
      throw new BadInputException(
          folder + " is not an owner's folder. securekeeper init makes one.");
    }
    Path lockFile = folder.resolve("lock");
    boolean writable =
        Files.isWritable(folder) && (Files.isWritable(lockFile) || !Files.exists(lockFile));
    FileChannel lock = // a copy may lack the lock file
        writable
            ? FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE)
            : FileChannel.open(Files.exists(lockFile) ? lockFile : folder.resolve(STATE));
    try {
      lock.lock(0, Long.MAX_VALUE, !writable);
      OwnerFolder opened = new OwnerFolder(folder, lock, writable, read(folder));
      if (writable && opened.state.charter().hasSecretInClear()) { // as release 1 left it
        opened.save(opened.state);
      }
      return opened;
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  private static OwnerState read(Path folder) throws IOException {
    Path journal = folder.resolve(JOURNAL);
    Path state = folder.resolve(STATE);
    return StateFile.decode(
        Files.readAllBytes(state),
        state,
        Files.exists(journal)
            ? JournalFile.decode(Files.readAllBytes(journal), journal)
            : Journal.NONE);
  }

  @Override
  public OwnerState state() {
    return state;
  }

  /**
   * The journal comes last. A crash before it leaves a serial unused, or a folder that has caught
   * up marked as behind, and both are safe.
   */
  @Override
  public void save(OwnerState next) throws IOException {
    if (!writable && next.equals(state)) {
      return;
    }
    requireWritable();
    OwnerState sealed;
    try {
      sealed = next.sealed();
    } catch (GeneralSecurityException e) {
      throw new MachineException("Cannot encrypt superDigest: " + e.getMessage(), e);
    }
    SafeFiles.write(folder.resolve(STATE), StateFile.encode(sealed));
    byte[] journal = JournalFile.encode(sealed.journal());
    if (!Arrays.equals(journal, JournalFile.encode(state.journal()))) {
      SafeFiles.write(folder.resolve(JOURNAL), journal);
    }
    state = sealed;
  }

  public void requireWritable() throws MachineException {
    if (!writable) {
      throw new MachineException(
          "This command changes " + folder + ", which is read-only for this user.");
    }
  }

  /** Asks for the passphrase only if the secrets are encrypted. */
  public Secrets secrets(Secrets.Passphrase passphrase)
      throws IOException, GeneralSecurityException {
    return SecretsFile.read(folder.resolve(SECRETS), passphrase);
  }

  /** Stores this folder's {@code secrets} under another passphrase, or under none. */
  public void protect(Secrets secrets, @Nullable String passphrase)
      throws IOException, GeneralSecurityException {
    requireWritable();
    SecretsFile.write(folder.resolve(SECRETS), secrets, passphrase);
  }

  /** Writes the file that clients trust, and returns its path. */
  public Path publish(ServerCa serverCa) throws IOException {
    requireWritable();
    return writeServerCa(folder, serverCa);
  }

  private static Path writeServerCa(Path folder, ServerCa serverCa) throws IOException {
    SafeFiles.write(folder.resolve(SERVER_CA), Pem.encode("CERTIFICATE", serverCa.certificate()));
    return folder.resolve(SERVER_CA);
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
