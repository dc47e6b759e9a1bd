package org.securekeeper.certificates;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedKeyManager;
import org.apache.zookeeper.proto.ConnectRequest;
import org.securekeeper.kit.Pki;
import org.securekeeper.kit.RawClient;
import org.securekeeper.kit.Server;
import org.securekeeper.owner.Pem;

/**
 * A Java client with a plan's chain.
 *
 * @param chooses whether it picks a key by what the server asks for, as ZooKeeper's client does,
 *     from a store that has another CA's first. Otherwise it sends its chain whatever is asked, as
 *     OpenSSL does.
 */
public record Caller(Plan plan, String protocol, boolean chooses) {
  /** How one try ended, and the port that it came from. The failure is null for a session. */
  record Attempt(String failure, int port) {}

  private static final Pki DECOY = decoy();

  private static Pki decoy() {
    try {
      return Pki.root("CN=another CA", Pki.Terms.CA).issue("CN=decoy", Pki.Terms.CLIENT);
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  public SSLContext context(Path serverCa) throws Exception {
    SSLContext context = SSLContext.getInstance(protocol);
    context.init(
        chooses ? choosing(DECOY) : new KeyManager[] {new Insistent(plan)},
        trusting(serverCa).getTrustManagers(),
        null);
    return context;
  }

  Attempt call(Server server) throws Exception {
    SSLContext context = context(server.credentials().folder().resolve("ca.pem"));
    try (RawClient client = new RawClient(context, server.port(), protocol)) {
      int port = client.socket.getLocalPort();
      try {
        client.send(RawClient.encode(new ConnectRequest(0, 0, 4000, 0, new byte[16], false)));
        return new Attempt(client.socket.getInputStream().read() < 0 ? "closed" : null, port);
      } catch (IOException e) {
        return new Attempt(e.toString(), port);
      }
    }
  }

  private static KeyStore emptyStore() throws Exception {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }

  static KeyStore storeOf(List<X509Certificate> trusted) throws Exception {
    KeyStore store = emptyStore();
    for (X509Certificate certificate : trusted) {
      store.setCertificateEntry(String.valueOf(store.size()), certificate);
    }
    return store;
  }

  private static TrustManagerFactory trusting(Path ca) throws Exception {
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(storeOf(Pem.certificates(ca)));
    return trust;
  }

  private KeyManager[] choosing(Pki decoy) throws Exception {
    KeyStore store = emptyStore();
    char[] none = {};
    for (String alias : List.of("a", "z")) { // one of them comes first, whatever the store's order
      store.setKeyEntry(
          alias, decoy.keys().getPrivate(), none, decoy.chain().toArray(Certificate[]::new));
    }
    store.setKeyEntry(
        "m", plan.leaf.keys.getPrivate(), none, plan.sent.toArray(Certificate[]::new));
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, none);
    return keys.getKeyManagers();
  }

  @Override
  public String toString() {
    return protocol + (chooses ? ", choosing" : "");
  }

  private static final class Insistent extends X509ExtendedKeyManager {
    private final Plan plan;

    Insistent(Plan plan) {
      this.plan = plan;
    }

    @Override
    public String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
      return List.of(types).contains(plan.sent.get(0).getPublicKey().getAlgorithm()) ? "key" : null;
    }

    @Override
    public String chooseEngineClientAlias(String[] types, Principal[] issuers, SSLEngine engine) {
      return chooseClientAlias(types, issuers, null);
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
      return plan.sent.toArray(X509Certificate[]::new);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
      return plan.leaf.keys.getPrivate();
    }

    @Override
    public String[] getClientAliases(String type, Principal[] issuers) {
      return null;
    }

    @Override
    public String[] getServerAliases(String type, Principal[] issuers) {
      return null;
    }

    @Override
    public String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
      return null;
    }
  }
}
