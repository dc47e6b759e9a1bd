package org.securekeeper.owner;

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
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.securekeeper.attest.P256;
import org.securekeeper.host.SafeFiles;

/** An open owner's folder. Only one command has it open at a time; the next one waits. */
public final class OwnerFolder implements AutoCloseable {
  /**
   * What {@code init} is told.
   *
   * @param clientCas empty to have a new one made
   * @param clientCaKey the key of the first of them, if it is at hand
   */
  public record Options(
      @Nullable String passphrase,
      boolean insecurePlatform,
      Set<String> measurements,
      List<X509Certificate> clientCas,
      @Nullable PrivateKey clientCaKey) {}

  private static final String STATE = "owner.json";
  private static final String SECRETS = "secrets.json";

  private final Path folder;
  private final FileChannel lock;
  private final State state;

  private OwnerFolder(Path folder, FileChannel lock, State state) {
    this.folder = folder;
    this.lock = lock;
    this.state = state;
  }

  public static boolean exists(Path folder) {
    return Files.exists(folder.resolve(STATE));
  }

  public static void create(Path folder, Options options) throws IOException {
    SafeFiles.createFolder(
        folder,
        temporary -> {
          try {
            fill(temporary, options);
          } catch (GeneralSecurityException e) {
            throw new IOException("Cannot make the owner's keys: " + e.getMessage(), e);
          }
        });
  }

  private static void fill(Path folder, Options options)
      throws IOException, GeneralSecurityException {
    KeyPair signing = Crypto.newP256();
    State state = new State();
    state.owners = Crypto.concat(new byte[] {1, 1}, P256.encode(signing.getPublic()));
    state.insecurePlatform = options.insecurePlatform();
    state.measurements.addAll(options.measurements());
    Authority serverCa = Authority.create(Authority.Kind.SERVER, state.deployment());
    state.serverCa = serverCa.certificate().getEncoded();

    List<X509Certificate> clientCas = options.clientCas();
    var clientCaKey = options.clientCaKey();
    if (clientCas.isEmpty()) {
      Authority clientCa = Authority.create(Authority.Kind.CLIENT, state.deployment());
      clientCas = List.of(clientCa.certificate());
      clientCaKey = clientCa.key();
    }
    for (X509Certificate certificate : clientCas) {
      state.clientCas.add(certificate.getEncoded());
    }
    new Secrets(
            Crypto.random(32),
            signing.getPrivate().getEncoded(),
            serverCa.key().getEncoded(),
            clientCaKey == null ? null : clientCaKey.getEncoded())
        .write(folder.resolve(SECRETS), options.passphrase());
    SafeFiles.write(folder.resolve("server-ca.pem"), Pem.encode("CERTIFICATE", state.serverCa));
    SafeFiles.write(folder.resolve(STATE), Json.MAPPER.writeValueAsBytes(state));
  }

  public static OwnerFolder open(Path folder) throws IOException {
    if (!exists(folder)) {
      throw new IOException(folder + " is not an owner's folder. securekeeper init makes one.");
    }
    FileChannel lock =
        FileChannel.open(
            folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      lock.lock();
      return new OwnerFolder(folder, lock, Json.read(folder.resolve(STATE), State.class));
    } catch (IOException e) {
      lock.close();
      throw e;
    }
  }

  /** Changes to it last once they are {@linkplain #save saved}. */
  public State state() {
    return state;
  }

  public Secrets secrets(Secrets.Passphrase passphrase)
      throws IOException, GeneralSecurityException {
    return Secrets.read(folder.resolve(SECRETS), passphrase);
  }

  /** The file that clients trust. */
  public Path publishServerCa() throws IOException {
    SafeFiles.write(folder.resolve("server-ca.pem"), Pem.encode("CERTIFICATE", state.serverCa));
    return folder.resolve("server-ca.pem");
  }

  public void save() throws IOException {
    SafeFiles.write(folder.resolve(STATE), Json.MAPPER.writeValueAsBytes(state));
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
