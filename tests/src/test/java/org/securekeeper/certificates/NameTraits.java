package org.securekeeper.certificates;

import static org.securekeeper.certificates.Trait.accepted;
import static org.securekeeper.certificates.Trait.stricter;
import static org.securekeeper.protocol.EnclaveError.CERTIFICATE_FOREIGN;
import static org.securekeeper.protocol.EnclaveError.CERTIFICATE_MALFORMED;

import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERBMPString;
import org.bouncycastle.asn1.DERNumericString;
import org.bouncycastle.asn1.DERPrintableString;
import org.bouncycastle.asn1.DERT61String;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.AttributeTypeAndValue;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.OtherName;

/** How names and numbers are encoded. */
final class NameTraits {
  private NameTraits() {}

  static List<Trait> ofEncodings() {
    return List.of(
        accepted(
            "a subject in BMPString",
            plan -> prefix(plan.leaf, BCStyle.O, new DERBMPString("Société"))),
        accepted(
            "CAs' names in T61String",
            plan -> plan.path.forEach(draft -> prefix(draft, BCStyle.L, new DERT61String("Köln")))),
        accepted(
            "a subject beyond the BMP",
            plan -> prefix(plan.leaf, BCStyle.O, new DERUTF8String("a\uD83D\uDD11, b+c"))),
        accepted(
            "a subject with two values in one part",
            plan ->
                plan.leaf.name.add(
                    0,
                    new RDN(
                        new AttributeTypeAndValue[] {
                          new AttributeTypeAndValue(BCStyle.OU, new DERUTF8String("Ops")),
                          new AttributeTypeAndValue(BCStyle.UID, new DERUTF8String("7"))
                        }))),
        accepted("no subject, and a critical alternative name", NameTraits::dropSubject),
        accepted(
            "a Windows account as alternative name",
            plan -> names(plan.leaf, List.of("upn ann@corp.example"))),
        accepted(
            "an issuer spelt in PrintableString", plan -> respell(plan, DERPrintableString::new)),
        accepted(
            "an issuer spelt in capitals",
            plan -> respell(plan, text -> new DERUTF8String(text.toUpperCase(Locale.ROOT)))),
        stricter(
            "an issuer spelt with more spaces",
            CERTIFICATE_FOREIGN,
            "spaces",
            plan -> respell(plan, text -> new DERUTF8String(text.replace(" ", "  ")))),
        stricter(
            "a subject with a NumericString",
            CERTIFICATE_MALFORMED,
            "NumericString",
            plan -> prefix(plan.leaf, BCStyle.SERIALNUMBER, new DERNumericString("12"))),
        accepted(
            "odd serial numbers",
            plan ->
                plan.path.forEach(
                    draft ->
                        draft.serial =
                            plan.any(
                                List.of(
                                    BigInteger.ZERO,
                                    BigInteger.valueOf(-129),
                                    BigInteger.TWO.pow(200))))));
  }

  static void names(Draft draft, List<String> names) {
    if (!names.isEmpty()) {
      GeneralName[] all = names.stream().map(NameTraits::name).toArray(GeneralName[]::new);
      draft.with(Extension.subjectAlternativeName, draft.name.isEmpty(), new GeneralNames(all));
    }
  }

  static GeneralName name(String kindAndValue) {
    String value = kindAndValue.split(" ", 2)[1];
    return switch (kindAndValue.split(" ")[0]) {
      case "dns" -> new GeneralName(GeneralName.dNSName, value);
      case "email" -> new GeneralName(GeneralName.rfc822Name, value);
      case "uri" -> new GeneralName(GeneralName.uniformResourceIdentifier, value);
      case "ip" -> new GeneralName(GeneralName.iPAddress, value);
      case "dir" -> new GeneralName(new X500Name(value));
      default ->
          new GeneralName(
              GeneralName.otherName,
              new OtherName(
                  new ASN1ObjectIdentifier("1.3.6.1.4.1.311.20.2.3"), new DERUTF8String(value)));
    };
  }

  static void dropSubject(Plan plan) {
    plan.leaf.name.clear();
    names(plan.leaf, List.of("uri spiffe://corp.example/app"));
  }

  static void prefix(Draft draft, ASN1ObjectIdentifier type, ASN1Encodable value) {
    draft.name.add(0, new RDN(type, value));
  }

  /** Has the client's certificate spell its issuer's common name in another way. */
  private static void respell(Plan plan, Function<String, ASN1Encodable> spelling) {
    plan.edits.add(
        0,
        () -> {
          RDN[] parts = plan.above(plan.leaf).subject().getRDNs();
          String text = parts[parts.length - 1].getFirst().getValue().toString();
          parts[parts.length - 1] = new RDN(BCStyle.CN, spelling.apply(text));
          plan.leaf.issuerName = new X500Name(parts);
          plan.sent.set(0, plan.leaf.signedBy(plan.above(plan.leaf)));
          plan.leaf.issuerName = null;
        });
  }
}
