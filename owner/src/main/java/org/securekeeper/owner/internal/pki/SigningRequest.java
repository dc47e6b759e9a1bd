package org.securekeeper.owner.internal.pki;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.util.List;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentVerifierProviderBuilder;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcaPKCS10CertificationRequest;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** A client's CSR. Of the extensions that it asks for, only the alternative names count. */
public record SigningRequest(PublicKey key, Identity identity) {
  /** Checks that whoever made it has the key, and that the enclaves can use that key. */
  public static SigningRequest read(Path file) throws IOException {
    String name = file.toString();
    byte[] der = PemBlocks.der(Download.ofFile(file), name, "CERTIFICATE REQUEST");
    try {
      var provider = new BouncyCastleProvider();
      var request = new JcaPKCS10CertificationRequest(der).setProvider(provider);
      PublicKey key = request.getPublicKey();
      Certificates.requireSupported(key, name);
      if (!request.isSignatureValid(
          new JcaContentVerifierProviderBuilder().setProvider(provider).build(key))) {
        throw new BadInputException(name + " is not signed by the key that it has.");
      }
      Extensions asked = request.getRequestedExtensions();
      GeneralNames names = GeneralNames.fromExtensions(asked, Extension.subjectAlternativeName);
      return new SigningRequest(
          key,
          new Identity(
              request.getSubject(), names == null ? List.of() : List.of(names.getNames())));
    } catch (BadInputException e) {
      throw e;
    } catch (IOException
        | GeneralSecurityException
        | OperatorCreationException
        | PKCSException
        | IllegalArgumentException
        | IllegalStateException e) {
      throw new BadInputException(name + " is not one whole CSR, in PEM or DER.", e);
    }
  }
}
