package org.securekeeper.kit;

import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.cert.X509v2CRLBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v2CRLBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Makes a CA's revocation lists. */
public record Crls(Pki ca, X509v2CRLBuilder builder) {
  /** One that was issued so many hours ago, and is due a day after that. */
  public static Crls of(Pki ca, int hoursAgo) {
    Instant issued = Instant.now().minus(Duration.ofHours(hoursAgo));
    var builder = new JcaX509v2CRLBuilder(ca.chain().get(0), Date.from(issued));
    return new Crls(ca, builder.setNextUpdate(Date.from(issued.plus(Duration.ofDays(1)))));
  }

  public Crls revoking(Pki holder) {
    return revoking(holder.chain().get(0).getSerialNumber());
  }

  public Crls revoking(BigInteger serial) {
    builder.addCRLEntry(serial, new Date(0), CRLReason.unspecified);
    return this;
  }

  public byte[] der() throws Exception {
    var signer = new JcaContentSignerBuilder("SHA256withECDSA").build(ca.keys().getPrivate());
    return builder.build(signer).getEncoded();
  }
}
