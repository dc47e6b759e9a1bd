package org.securekeeper.cli.internal;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECKey;
import java.security.interfaces.RSAKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Pem;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * A client's key and its chain, from PEM files. It offers them whichever CAs a server asks for, so
 * that a refusal names the true cause and not a missing certificate.
 */
final class PemIdentity extends X509ExtendedKeyManager {
  private static final String ALIAS = "client";

  private final PrivateKey key;
  private final List<X509Certificate> chain;

  private PemIdentity(PrivateKey key, List<X509Certificate> chain) {
    this.key = key;
    this.chain = chain;
  }

  /**
   * The certificates may be in any order. Of several for the key, the one that lasts longest wins.
   */
  static PemIdentity read(Path certificateFile, Path keyFile)
      throws IOException, GeneralSecurityException {
    List<X509Certificate> certificates = new ArrayList<>(Pem.certificates(certificateFile));
    certificates.sort(Comparator.comparing(X509Certificate::getNotAfter).reversed());
    PrivateKey key = readKey(keyFile);
    for (X509Certificate certificate : certificates) {
      if (arePair(key, certificate.getPublicKey())) {
        Instant end = certificate.getNotAfter().toInstant();
        if (end.isBefore(Instant.now())) {
          throw new BadInputException(
              "The certificate in " + certificateFile + " expired at " + end + ".");
        }
        return new PemIdentity(key, chainOf(certificate, certificates));
      }
    }
    throw new BadInputException(
        "No certificate in " + certificateFile + " is for the key in " + keyFile + ".");
  }

  private static PrivateKey readKey(Path file) throws IOException, GeneralSecurityException {
    PrivateKey key = Pem.privateKey(file);
    if (!(key instanceof RSAKey || key instanceof ECKey)) {
      throw new BadInputException(
          file + " holds a key that is neither RSA nor ECDSA. Ed25519 is not supported.");
    }
    return key;
  }

  private static boolean arePair(PrivateKey key, PublicKey certified)
      throws GeneralSecurityException {
    if (key instanceof RSAKey own && certified instanceof RSAKey other) {
      return own.getModulus().equals(other.getModulus());
    }
    if (key instanceof ECKey own
        && certified instanceof ECKey other
        && own.getParams().getCurve().equals(other.getParams().getCurve())) {
      Signature signature = Signature.getInstance("SHA256withECDSA");
      signature.initSign(key);
      byte[] signed = signature.sign();
      signature.initVerify(certified);
      return signature.verify(signed);
    }
    return false;
  }

  private static List<X509Certificate> chainOf(X509Certificate leaf, List<X509Certificate> all) {
    List<X509Certificate> chain = new ArrayList<>();
    for (var next = Optional.of(leaf); next.isPresent(); ) {
      X509Certificate last = next.get();
      chain.add(last);
      next = all.stream().filter(one -> !chain.contains(one) && issued(one, last)).findFirst();
    }
    return chain;
  }

  private static boolean issued(X509Certificate issuer, X509Certificate certificate) {
    try {
      certificate.verify(issuer.getPublicKey());
      return issuer.getSubjectX500Principal().equals(certificate.getIssuerX500Principal());
    } catch (GeneralSecurityException byAnotherKey) {
      return false;
    }
  }

  @Override
  public @Nullable String chooseClientAlias(
      String[] keyTypes, Principal @Nullable [] issuers, @Nullable Socket socket) {
    return List.of(keyTypes).contains(key.getAlgorithm()) ? ALIAS : null;
  }

  @Override
  public @Nullable String chooseEngineClientAlias(
      String[] keyTypes, Principal @Nullable [] issuers, @Nullable SSLEngine engine) {
    return chooseClientAlias(keyTypes, issuers, null);
  }

  @Override
  public String[] getClientAliases(String keyType, Principal @Nullable [] issuers) {
    return new String[] {ALIAS};
  }

  @Override
  public X509Certificate[] getCertificateChain(String alias) {
    return chain.toArray(new X509Certificate[0]);
  }

  @Override
  public PrivateKey getPrivateKey(String alias) {
    return key;
  }

  @Override
  public String[] getServerAliases(String keyType, Principal @Nullable [] issuers) {
    return new String[0];
  }

  @Override
  public @Nullable String chooseServerAlias(
      String keyType, Principal @Nullable [] issuers, @Nullable Socket socket) {
    return null;
  }
}
