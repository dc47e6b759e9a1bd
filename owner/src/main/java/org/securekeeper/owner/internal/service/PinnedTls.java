package org.securekeeper.owner.internal.service;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.function.Predicate;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.securekeeper.owner.internal.members.Keyholder;
import org.securekeeper.protocol.internal.Sha256;

/**
 * TLS 1.3 between members and key services. Each end knows the other's certificate from the
 * charter.
 */
final class PinnedTls implements X509TrustManager {
  static final String PROTOCOL = "TLSv1.3";

  /** The other end has shown a certificate that the charter does not have. */
  static final class StrangerException extends CertificateException {
    StrangerException(X509Certificate shown) throws CertificateException {
      super("sha256:" + Sha256.hex(shown.getEncoded()));
    }
  }

  private final Predicate<X509Certificate> isKnown;

  private PinnedTls(Predicate<X509Certificate> isKnown) {
    this.isKnown = isKnown;
  }

  static SSLContext context(Keyholder own, Predicate<X509Certificate> isKnown)
      throws IOException, GeneralSecurityException {
    char[] none = {};
    KeyStore store =
        KeyStore.getInstance("JKS"); // it is never written, so nothing needs stretching
    store.load(null, null);
    store.setKeyEntry("own", own.signingKey(), none, new Certificate[] {own.card().certificate()});
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(store, none);
    SSLContext context = SSLContext.getInstance(PROTOCOL);
    context.init(keys.getKeyManagers(), new TrustManager[] {new PinnedTls(isKnown)}, null);
    return context;
  }

  private void check(X509Certificate[] chain) throws CertificateException {
    if (!isKnown.test(chain[0])) {
      throw new StrangerException(chain[0]);
    }
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
    check(chain);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
    check(chain);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }
}
