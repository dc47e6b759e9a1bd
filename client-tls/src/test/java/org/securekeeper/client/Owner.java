package org.securekeeper.client;

import java.io.IOException;
import java.net.InetAddress;
import java.security.KeyPair;
import java.util.HexFormat;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.jspecify.annotations.Nullable;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.P256;
import org.securekeeper.attest.RaTls;
import org.securekeeper.attest.Role;
import org.securekeeper.attest.TestCertificates;
import org.securekeeper.attest.TestCertificates.Holder;

/** An owner's CA, and the values that its enclaves should show. */
final class Owner {
  static final String HOST = "127.0.0.1";
  static final String MEASUREMENT = "ab".repeat(32);
  static final String DEPLOYMENT = "de".repeat(32);

  final Holder ca = TestCertificates.root("Owner CA");

  static byte[] claims(Role role, String deployment, KeyPair tls) {
    return new Claims(
            role,
            HexFormat.of().parseHex(deployment),
            new byte[32],
            P256.encode(TestCertificates.keyPair().getPublic()),
            P256.encode(tls.getPublic()))
        .encode();
  }

  /** Certifies a server at an IP address, with an RA-TLS extension unless that is null. */
  Holder server(String address, KeyPair keys, byte @Nullable [] raTls) throws IOException {
    GeneralName ip = new GeneralName(GeneralName.iPAddress, address);
    // The stock client looks an address up, and expects the name that it finds.
    GeneralName[] names =
        address.equals(HOST)
            ? new GeneralName[] {
              ip, new GeneralName(GeneralName.dNSName, InetAddress.getByName(HOST).getHostName())
            }
            : new GeneralName[] {ip};
    Extension name =
        Extension.create(Extension.subjectAlternativeName, false, new GeneralNames(names));
    return raTls == null
        ? ca.issue("server", keys, false, name)
        : ca.issue("server", keys, false, name, TestCertificates.extension(RaTls.OID, raTls));
  }
}
