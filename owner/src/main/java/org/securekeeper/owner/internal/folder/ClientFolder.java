package org.securekeeper.owner.internal.folder;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.TextFiles;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.pki.Identity;
import org.securekeeper.owner.internal.state.Issuers;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.owner.internal.witness.WitnessList;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** One client's credentials, in the forms that the common clients read. */
public final class ClientFolder {
  static final String KEY = "key.pem";
  static final String CERTIFICATE = "cert.pem";
  private static final String PROPERTIES = "client.properties";
  private static final String KEY_STORE = "keystore.p12";
  private static final String TRUST_STORE = "truststore.p12";

  private ClientFolder() {}

  /** Certifies a new key under the subject CN={@code name}, records it, and writes its folder. */
  public static void issue(
      StateStore store, Secrets secrets, String name, Duration lifetime, Path out)
      throws IOException, GeneralSecurityException {
    issue(store, secrets, new Order(name, Identity.of(name), null, lifetime), out);
  }

  /**
   * A certificate to issue.
   *
   * @param name by which the owner lists and revokes it
   * @param key null to have one made. Otherwise the client has it, and gets no key store.
   */
  public record Order(String name, Identity identity, @Nullable PublicKey key, Duration lifetime) {}

  /**
   * What only the secrets can make of a client's folder.
   *
   * @param witnesses the text of witnesses.txt; empty if there have never been any
   */
  public record Issued(byte[] certificate, String witnesses) {}

  /** Records the certificate, writes its folder, and returns it. */
  public static X509Certificate issue(StateStore store, Secrets secrets, Order order, Path out)
      throws IOException, GeneralSecurityException {
    requireName(order.name());
    OwnerState state = store.state();
    SafeFiles.requireEmpty(out);
    KeyPair pair = order.key() == null ? Crypto.newP256() : new KeyPair(order.key(), null);
    Issued issued =
        certify(
            state,
            secrets,
            order.identity(),
            pair.getPublic(),
            Instant.now().plus(order.lifetime()));
    X509Certificate certificate = Pem.certificate(issued.certificate);
    if (order.key() != null) { // its CSR may spell names in any way
      Certificates.requireReadable(issued.certificate, "That certificate");
    }
    // First, so that no certificate exists that could not be revoked by its name.
    store.save(state.withClient(order.name(), certificate));
    Map<String, byte[]> files = filesOf(issued, pair.getPrivate(), state, out);
    SafeFiles.createFolder(out, folder -> write(files, folder));
    return certificate;
  }

  static void requireName(String name) throws BadInputException {
    if (!name.matches("\\P{Cc}{1,64}")) {
      throw new BadInputException(
          "A client's name needs 1 to 64 characters, none of them a control.");
    }
  }

  static Issued certify(
      OwnerState state, Secrets secrets, Identity identity, PublicKey key, Instant until)
      throws IOException, GeneralSecurityException {
    X509Certificate certificate =
        new Issuers(state, secrets).present(Instant.now()).certifyClient(identity, key, until);
    if (state.clients().revokes(Sha256.hex(Certificates.key(certificate)))) {
      throw new BadInputException("That key is revoked. The client needs a new one.");
    }

    return new Issued(
        certificate.getEncoded(),
        state.witnessing().sets().isEmpty() ? "" : WitnessList.of(state, secrets));
  }

  /** By name, with the certificate last. {@code key} is null if the client has it elsewhere. */
  static Map<String, byte[]> filesOf(
      Issued issued, @Nullable PrivateKey key, OwnerState state, Path out)
      throws IOException, GeneralSecurityException {
    X509Certificate serverCa = Pem.certificate(state.serverCa().certificate());
    Map<String, byte[]> files = new LinkedHashMap<>();
    files.put("ca.pem", Pem.encode("CERTIFICATE", serverCa.getEncoded()));
    if (!issued.witnesses.isEmpty()) {
      files.put(WitnessList.FILE, issued.witnesses.getBytes(UTF_8));
    }
    if (key != null) {
      files.putAll(privateFiles(out, Pem.certificate(issued.certificate), key, serverCa));
    }
    files.put(CERTIFICATE, Pem.encode("CERTIFICATE", issued.certificate));
    return files;
  }

  static void write(Map<String, byte[]> files, Path folder) throws IOException {
    for (var file : files.entrySet()) {
      SafeFiles.write(folder.resolve(file.getKey()), file.getValue());
    }
  }

  private static Map<String, byte[]> privateFiles(
      Path out, X509Certificate certificate, PrivateKey key, X509Certificate serverCa)
      throws IOException, GeneralSecurityException {
    char[] password = HexFormat.of().formatHex(Crypto.random(16)).toCharArray();
    KeyStore keys = emptyStore();
    keys.setKeyEntry("client", key, password, new Certificate[] {certificate});
    KeyStore trust = emptyStore();
    trust.setCertificateEntry("server-ca", serverCa);
    return Map.of(
        KEY,
        Pem.encode("PRIVATE KEY", key.getEncoded()),
        KEY_STORE,
        bytesOf(keys, password),
        TRUST_STORE,
        bytesOf(trust, password),
        PROPERTIES,
        properties(out.toAbsolutePath().normalize(), new String(password)));
  }

  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    return store;
  }

  private static byte[] bytesOf(KeyStore store, char[] password)
      throws IOException, GeneralSecurityException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    store.store(bytes, password);
    return bytes.toByteArray();
  }

  private static byte[] properties(Path folder, String password) {
    return """
        zookeeper.client.secure=true
        zookeeper.clientCnxnSocket=org.apache.zookeeper.ClientCnxnSocketNetty
        zookeeper.ssl.keyStore.location=%s
        zookeeper.ssl.keyStore.password=%s
        zookeeper.ssl.keyStore.type=PKCS12
        zookeeper.ssl.trustStore.location=%s
        zookeeper.ssl.trustStore.password=%2$s
        zookeeper.ssl.trustStore.type=PKCS12
        """
        .formatted(escape(folder.resolve(KEY_STORE)), password, escape(folder.resolve(TRUST_STORE)))
        .getBytes(US_ASCII);
  }

  /** As a value of a properties file. */
  public static String escape(Path path) {
    return path.toString()
        .chars()
        .mapToObj(
            c -> c < ' ' || c > '~' || c == '\\' ? "\\u%04x".formatted(c) : Character.toString(c))
        .collect(Collectors.joining());
  }

  /** The settings of a Java client, with the stores where the folder is now. */
  public static Properties read(Path folder) throws IOException {
    if (!Files.exists(folder.resolve(PROPERTIES))) {
      throw new BadInputException(
          folder + " is not a client's folder. securekeeper client add makes one.");
    }
    Properties properties = new Properties();
    properties.load(new StringReader(TextFiles.read(folder.resolve(PROPERTIES))));
    properties.replaceAll((name, value) -> value.toString().strip());
    if (Files.exists(folder.resolve(KEY_STORE))) {
      properties.setProperty(
          "zookeeper.ssl.keyStore.location", folder.resolve(KEY_STORE).toString());
      properties.setProperty(
          "zookeeper.ssl.trustStore.location", folder.resolve(TRUST_STORE).toString());
    }
    return properties;
  }
}
