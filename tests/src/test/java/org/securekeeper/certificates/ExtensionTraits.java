package org.securekeeper.certificates;

import static org.securekeeper.certificates.Trait.accepted;
import static org.securekeeper.certificates.Trait.looser;
import static org.securekeeper.certificates.Trait.refused;
import static org.securekeeper.certificates.Trait.stricter;
import static org.securekeeper.protocol.EnclaveError.CERTIFICATE_EXTENSION;
import static org.securekeeper.protocol.EnclaveError.CERTIFICATE_MALFORMED;
import static org.securekeeper.protocol.EnclaveError.CERTIFICATE_POLICY;
import static org.securekeeper.protocol.EnclaveError.CERTIFICATE_USAGE;

import java.math.BigInteger;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.misc.MiscObjectIdentifiers;
import org.bouncycastle.asn1.misc.NetscapeCertType;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.CertPolicyId;
import org.bouncycastle.asn1.x509.CertificatePolicies;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.PolicyConstraints;
import org.bouncycastle.asn1.x509.PolicyInformation;
import org.bouncycastle.asn1.x509.PolicyMappings;
import org.bouncycastle.asn1.x509.PolicyQualifierInfo;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;

/** Usages, policies, and extensions that nobody knows. */
final class ExtensionTraits {
  private static final ASN1ObjectIdentifier UNKNOWN = new ASN1ObjectIdentifier("2.999.1");
  private static final String ONE = "2.999.2.1";
  private static final String TWO = "2.999.2.2";
  private static final String ANY = "2.5.29.32.0";

  private ExtensionTraits() {}

  static List<Trait> ofUsages() {
    return List.of(
        accepted(
            "for clients, critically",
            plan ->
                purposes(plan.leaf, KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth)),
        accepted("for any purpose", plan -> purposes(plan.leaf, KeyPurposeId.anyExtendedKeyUsage)),
        refused(
            "for servers",
            CERTIFICATE_USAGE,
            plan -> purposes(plan.leaf, KeyPurposeId.id_kp_serverAuth)),
        accepted(
            "an intermediate for servers",
            plan -> purposes(plan.issuer, KeyPurposeId.id_kp_serverAuth)),
        accepted(
            "for signatures",
            plan -> usage(plan, KeyUsage.digitalSignature | KeyUsage.keyEncipherment)),
        accepted(
            "for signatures, and only to encipher",
            plan ->
                usage(
                    plan,
                    KeyUsage.digitalSignature | KeyUsage.keyAgreement | KeyUsage.encipherOnly)),
        refused(
            "not for signatures", CERTIFICATE_USAGE, plan -> usage(plan, KeyUsage.keyEncipherment)),
        accepted("Netscape's type for clients", plan -> netscape(plan, NetscapeCertType.sslClient)),
        refused(
            "Netscape's type for servers",
            CERTIFICATE_USAGE,
            plan -> netscape(plan, NetscapeCertType.sslServer)),
        accepted(
            "an unknown extension",
            plan -> plan.any(plan.path).with(UNKNOWN, false, DERNull.INSTANCE)),
        refused(
            "a client's unknown critical extension",
            CERTIFICATE_EXTENSION,
            plan -> plan.leaf.with(UNKNOWN, true, DERNull.INSTANCE)),
        refused(
            "an intermediate's unknown critical extension",
            CERTIFICATE_EXTENSION,
            plan -> plan.issuer.with(UNKNOWN, true, DERNull.INSTANCE)),
        accepted(
            "a root's unknown critical extension",
            plan -> plan.root.with(UNKNOWN, true, DERNull.INSTANCE)),
        refused(
            "a critical key identifier",
            CERTIFICATE_EXTENSION,
            plan ->
                plan.leaf.with(
                    Extension.subjectKeyIdentifier, true, new SubjectKeyIdentifier(new byte[20]))),
        accepted(
            "a root's damaged extension",
            plan -> plan.root.with(Extension.subjectAlternativeName, false, DERNull.INSTANCE)),
        accepted(
            "an extension of 12 KB",
            plan ->
                plan.leaf.with(UNKNOWN.branch("1"), false, new DEROctetString(new byte[12_000]))),
        stricter(
            "an extension of 20 KB",
            CERTIFICATE_MALFORMED,
            "16 KiB",
            plan ->
                plan.leaf.with(UNKNOWN.branch("1"), false, new DEROctetString(new byte[20_000]))),
        stricter(
            "a client's damaged extension",
            CERTIFICATE_MALFORMED,
            "damaged extension",
            plan -> plan.leaf.with(Extension.subjectKeyIdentifier, false, DERNull.INSTANCE)),
        looser(
            "an intermediate names another serial of the root",
            "authority key identifier",
            plan -> {
              var root = new GeneralNames(new GeneralName(plan.root.subject()));
              plan.issuer.with(
                  Extension.authorityKeyIdentifier,
                  false,
                  new AuthorityKeyIdentifier(new byte[20], root, BigInteger.TWO));
              plan.root.with(
                  Extension.subjectKeyIdentifier, false, new SubjectKeyIdentifier(new byte[20]));
            }));
  }

  static List<Trait> ofPolicies() {
    return List.of(
        accepted("a client's critical policy", plan -> policies(plan.leaf, true, ONE)),
        accepted(
            "an intermediate's critical policy", plan -> policies(plan.issuer, true, ONE, TWO)),
        accepted("a root's critical policy", plan -> policies(plan.root, true, ONE)),
        accepted("a policy with a notice", plan -> qualified(plan.issuer, false)),
        refused(
            "a critical policy with a notice",
            CERTIFICATE_POLICY,
            plan -> qualified(plan.issuer, true)),
        accepted(
            "a notice, critically, for any policy",
            plan -> {
              var notice = new DERSequence(new PolicyQualifierInfo("https://corp.example/cps"));
              plan.issuer.with(
                  Extension.certificatePolicies,
                  true,
                  new CertificatePolicies(
                      new PolicyInformation(new ASN1ObjectIdentifier(ANY), notice)));
            }),
        accepted(
            "a critical notice below a CA without policies", plan -> qualified(plan.leaf, true)),
        refused(
            "a required policy that is missing",
            CERTIFICATE_POLICY,
            plan -> require(plan.issuer, 0)),
        accepted("a policy required only further down", plan -> require(plan.issuer, 2)),
        accepted(
            "a required policy that is there",
            plan -> {
              require(plan.issuer, 1);
              policies(plan.issuer, false, ANY);
              policies(plan.leaf, false, ONE);
            }),
        refused(
            "a required policy, and any policy inhibited",
            CERTIFICATE_POLICY,
            plan -> {
              require(plan.issuer, 0).with(Extension.inhibitAnyPolicy, true, new ASN1Integer(0));
              policies(plan.issuer, false, ONE);
              policies(plan.leaf, false, ANY);
            }),
        refused(
            "a required policy that the intermediate lacks",
            CERTIFICATE_POLICY,
            plan -> {
              policies(require(plan.issuer, 0), false, TWO);
              policies(plan.leaf, false, ONE);
            }),
        refused(
            "a required policy that is mapped away",
            CERTIFICATE_POLICY,
            plan -> {
              map(require(plan.issuer, 0));
              policies(plan.issuer, false, ONE);
              policies(plan.leaf, false, ONE);
            }),
        refused(
            "a required policy, and only the inhibited one throughout",
            CERTIFICATE_POLICY,
            plan -> {
              require(plan.issuer, 0).with(Extension.inhibitAnyPolicy, true, new ASN1Integer(0));
              policies(plan.issuer, false, ANY);
              policies(plan.leaf, false, ANY);
            }),
        accepted("a mapping of policies", plan -> map(plan.issuer)),
        stricter(
            "a required policy that is mapped",
            CERTIFICATE_POLICY,
            "policy mapping",
            plan -> {
              map(require(plan.issuer, 0));
              policies(plan.issuer, false, ONE);
              policies(plan.leaf, false, TWO);
            }));
  }

  static Trait randomPolicies() {
    return Trait.random(
        "random policies",
        plan -> {
          for (Draft draft : plan.path) {
            List<String> chosen = plan.some(List.of(ONE, TWO, ANY), 3);
            if (!chosen.isEmpty()) {
              policies(draft, plan.random.nextBoolean(), chosen.toArray(String[]::new));
            }
          }
          require(plan.any(plan.path), plan.random.nextInt(3));
        });
  }

  private static void purposes(Draft draft, KeyPurposeId... purposes) {
    draft.with(Extension.extendedKeyUsage, true, new ExtendedKeyUsage(purposes));
  }

  private static void usage(Plan plan, int bits) {
    plan.leaf.with(Extension.keyUsage, true, new KeyUsage(bits));
  }

  private static void netscape(Plan plan, int type) {
    plan.leaf.with(MiscObjectIdentifiers.netscapeCertType, false, new NetscapeCertType(type));
  }

  private static void policies(Draft draft, boolean critical, String... ids) {
    PolicyInformation[] all =
        Stream.of(ids)
            .map(id -> new PolicyInformation(new ASN1ObjectIdentifier(id)))
            .toArray(PolicyInformation[]::new);
    draft.with(Extension.certificatePolicies, critical, new CertificatePolicies(all));
  }

  private static void qualified(Draft draft, boolean critical) {
    var notice = new DERSequence(new PolicyQualifierInfo("https://corp.example/cps"));
    draft.with(
        Extension.certificatePolicies,
        critical,
        new CertificatePolicies(new PolicyInformation(new ASN1ObjectIdentifier(ONE), notice)));
  }

  private static Draft require(Draft draft, int after) {
    return draft.with(
        Extension.policyConstraints, true, new PolicyConstraints(BigInteger.valueOf(after), null));
  }

  private static void map(Draft draft) {
    draft.with(
        Extension.policyMappings,
        true,
        new PolicyMappings(
            CertPolicyId.getInstance(new ASN1ObjectIdentifier(ONE)),
            CertPolicyId.getInstance(new ASN1ObjectIdentifier(TWO))));
  }
}
