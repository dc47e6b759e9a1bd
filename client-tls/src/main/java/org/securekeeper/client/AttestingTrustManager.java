package org.securekeeper.client;

import java.net.Socket;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.HexFormat;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;
import org.securekeeper.attest.AttestationException;
import org.securekeeper.attest.AttestationException.Reason;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.EvidenceVerifier;
import org.securekeeper.attest.P256;
import org.securekeeper.attest.RaTls;
import org.securekeeper.attest.Role;

/**
 * Trusts a server only if the owner certified it and its TLS key lives in an approved entry
 * enclave.
 *
 * <p>The owner's trust manager goes first and checks the chain and, when the connection asks for
 * it, the host name. So only a certificate that the owner issued reaches the evidence parser. A
 * refusal of the evidence is a {@link CertificateException} caused by an {@link
 * AttestationException}. This is for clients: it trusts no client certificate.
 */
public final class AttestingTrustManager extends X509ExtendedTrustManager {
  private final X509ExtendedTrustManager owner;
  private final EvidenceVerifier verifier;
  private final byte @Nullable [] deployment;

  /**
   * Adds attestation to {@code owner}, which trusts the owner's server CA.
   *
   * @param deployment the deployment id that the enclave must claim, or null for any
   */
  public AttestingTrustManager(
      X509ExtendedTrustManager owner, EvidenceVerifier verifier, byte @Nullable [] deployment) {
    this.owner = owner;
    this.verifier = verifier;
    this.deployment = deployment == null ? null : deployment.clone();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    owner.checkServerTrusted(chain, authType, engine);
    attest(chain[0]);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    owner.checkServerTrusted(chain, authType, socket);
    attest(chain[0]);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    owner.checkServerTrusted(chain, authType);
    attest(chain[0]);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    checkClientTrusted(chain, authType);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    checkClientTrusted(chain, authType);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw new CertificateException("this trust manager checks servers only");
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return owner.getAcceptedIssuers();
  }

  private void attest(X509Certificate certificate) throws CertificateException {
    try {
      RaTls.Value value = RaTls.of(certificate);
      Claims claims = Claims.parse(value.claims());
      verifier.verify(value.evidence(), value.claims());
      checkClaims(claims, certificate.getPublicKey());
    } catch (AttestationException e) {
      throw new CertificateException("the server's enclave is refused: " + e.getMessage(), e);
    }
  }

  /** The challenge was the owner's. For a client, the handshake proves that the key is live. */
  private void checkClaims(Claims claims, PublicKey certified) throws AttestationException {
    if (claims.role() != Role.ENTRY) {
      throw new AttestationException(
          Reason.ROLE, "its role is " + claims.role() + ", not " + Role.ENTRY);
    }
    if (!Arrays.equals(P256.decode(claims.tlsKey()).getEncoded(), certified.getEncoded())) {
      throw new AttestationException(
          Reason.TLS_KEY, "the certificate's key is not the attested TLS key");
    }
    if (deployment != null && !Arrays.equals(deployment, claims.deployment())) {
      throw new AttestationException(
          Reason.DEPLOYMENT,
          "it belongs to another deployment, " + HexFormat.of().formatHex(claims.deployment()));
    }
  }
}
