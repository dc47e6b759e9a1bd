package org.securekeeper.certificates;

import static org.securekeeper.certificates.Trait.accepted;
import static org.securekeeper.certificates.Trait.refused;
import static org.securekeeper.certificates.Trait.stricter;
import static org.securekeeper.protocol.EnclaveError.CERTIFICATE_EXPIRED;
import static org.securekeeper.protocol.EnclaveError.CERTIFICATE_FOREIGN;
import static org.securekeeper.protocol.EnclaveError.CERTIFICATE_FUTURE;
import static org.securekeeper.protocol.EnclaveError.CERTIFICATE_UNSUPPORTED;

import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyUsage;

/** Dates, what a client sends, and what a trust file holds. */
final class ChainTraits {
  private interface Change {
    void apply(Plan plan) throws Exception;
  }

  private static final String TRUSTED_DATES = "trusted certificate that has expired";

  /** A client that chooses its certificate sends none here, since no CA that it knows is named. */
  static final Trait PINNED =
      accepted(
          "a client is trusted, and not its CA",
          signed(plan -> trustAlone(plan, plan.sent.get(0))));

  private ChainTraits() {}

  private static Consumer<Plan> signed(Change change) {
    return plan -> plan.edits.add(() -> change.apply(plan));
  }

  static List<Trait> ofChains() {
    return List.of(
        accepted("no intermediate", plan -> plan.path.remove(plan.issuer)),
        accepted("two intermediates", Plan::deepen),
        accepted(
            "the root is sent too", signed(plan -> plan.sent.add(plan.root.signedBy(plan.root)))),
        accepted(
            "intermediates in the wrong order",
            signed(plan -> Collections.reverse(plan.sent.subList(1, plan.sent.size())))
                .andThen(Plan::deepen)),
        accepted(
            "an intermediate twice",
            signed(plan -> plan.sent.add(plan.sent.get(plan.sent.size() - 1)))),
        accepted(
            "a stranger within the chain",
            signed(plan -> plan.sent.add(1, selfSigned(plan, "secp256r1")))),
        accepted(
            "a stranger of Ed25519 at the end",
            signed(plan -> plan.sent.add(selfSigned(plan, "Ed25519")))),
        accepted(
            "an expired intermediate before its renewal",
            signed(
                plan -> {
                  Draft first = plan.above(plan.leaf);
                  plan.sent.add(1, first.signedBy(plan.above(first), -9, -8));
                })),
        accepted(
            "the root, cross-signed by an unknown one",
            signed(plan -> plan.sent.add(plan.root.signedBy(plan.stranger("other", "secp256r1"))))),
        refused(
            "the intermediate is left out",
            CERTIFICATE_FOREIGN,
            signed(plan -> plan.sent.subList(1, plan.sent.size()).clear())),
        refused(
            "a forger with the issuer's name",
            CERTIFICATE_FOREIGN,
            signed(
                plan -> {
                  Draft forger = plan.stranger("forger", "secp256r1");
                  forger.name.clear();
                  forger.name.addAll(plan.above(plan.leaf).name);
                  plan.sent.set(0, plan.leaf.signedBy(forger));
                })),
        refused("an expired client", CERTIFICATE_EXPIRED, plan -> plan.leaf.days(-3, -2)),
        refused("a client of the future", CERTIFICATE_FUTURE, plan -> plan.leaf.days(2, 3)),
        refused("an expired intermediate", CERTIFICATE_EXPIRED, plan -> plan.issuer.days(-3, -2)),
        accepted("dates before 1970 and after 2049", plan -> plan.leaf.days(-22_000, 30_000)),
        accepted("a client of version 1", plan -> plan.leaf.version1 = true),
        refused(
            "an intermediate of version 1",
            CERTIFICATE_FOREIGN,
            plan -> plan.issuer.version1 = true),
        refused(
            "an intermediate that is no CA",
            CERTIFICATE_FOREIGN,
            plan -> limit(plan.issuer, new BasicConstraints(false))),
        refused(
            "an intermediate without basic constraints",
            CERTIFICATE_FOREIGN,
            plan -> plan.issuer.extensions.remove(Extension.basicConstraints)),
        refused(
            "an intermediate that may not sign",
            CERTIFICATE_FOREIGN,
            plan -> forbidSigning(plan.issuer)),
        accepted(
            "a path just within its length", plan -> limit(plan.deepen(), new BasicConstraints(1))),
        refused(
            "a path beyond its length",
            CERTIFICATE_FOREIGN,
            plan -> limit(plan.deepen(), new BasicConstraints(0))),
        accepted("a client that is a CA", plan -> limit(plan.leaf, new BasicConstraints(true))));
  }

  static List<Trait> ofTrustFiles() {
    return List.of(
        accepted("a root of version 1", plan -> plan.root.version1 = true),
        accepted(
            "a path beyond the root's length", plan -> limit(plan.root, new BasicConstraints(0))),
        refused(
            "a root that is no CA",
            CERTIFICATE_FOREIGN,
            plan -> limit(plan.root, new BasicConstraints(false))),
        refused("a root that may not sign", CERTIFICATE_FOREIGN, plan -> forbidSigning(plan.root)),
        accepted(
            "an expired root, then its renewal",
            signed(plan -> plan.trusted.add(0, plan.root.signedBy(plan.root, -9, -8)))),
        accepted(
            "a root, then its renewal for the future",
            signed(plan -> plan.trusted.add(plan.root.signedBy(plan.root, 2, 90)))),
        accepted(
            "an expired CA beside the root",
            signed(
                plan -> {
                  Draft old = plan.stranger("old", "secp256r1");
                  plan.trusted.add(0, old.signedBy(old, -9, -8));
                })),
        accepted(
            "the root's name with another key first",
            signed(
                plan -> {
                  Draft other = plan.stranger("root", "secp256r1");
                  plan.trusted.add(0, other.signedBy(other, -5, 9));
                })),
        accepted(
            "only the intermediate is trusted",
            signed(
                plan -> {
                  Draft first = plan.above(plan.leaf);
                  plan.trusted.clear();
                  plan.trusted.add(first.signedBy(plan.above(first)));
                })),
        accepted(
            "a self-signed client is trusted",
            signed(plan -> trustAlone(plan, plan.leaf.signedBy(plan.leaf)))),
        accepted(
            "a self-signed client that is a CA is trusted",
            signed(plan -> trustAlone(plan, plan.leaf.signedBy(plan.leaf)))
                .andThen(plan -> limit(plan.leaf, new BasicConstraints(true)))),
        PINNED,
        stricter(
            "a trusted client that has expired",
            CERTIFICATE_EXPIRED,
            TRUSTED_DATES,
            signed(plan -> trustAlone(plan, plan.leaf.signedBy(plan.leaf, -3, -2)))),
        stricter(
            "a trusted client with a weak key",
            CERTIFICATE_UNSUPPORTED,
            "2,048 bits",
            signed(plan -> trustAlone(plan, plan.leaf.signedBy(plan.leaf)))
                .andThen(plan -> plan.leaf.keyType = "RSA-1024")),
        accepted(
            "a trusted client with a key of RSA",
            signed(plan -> trustAlone(plan, plan.leaf.signedBy(plan.leaf)))
                .andThen(plan -> plan.leaf.keyType = "RSA-2048")),
        new Trait(
            "an expired intermediate is trusted, and its renewal sent",
            Trait.Outcome.BOTH_ACCEPT,
            null,
            "passed over",
            signed(
                plan -> {
                  Draft first = plan.above(plan.leaf);
                  plan.trusted.add(0, first.signedBy(plan.above(first), -9, -8));
                })),
        stricter(
            "an expired root", CERTIFICATE_EXPIRED, TRUSTED_DATES, plan -> plan.root.days(-3, -2)),
        stricter(
            "a root of the future",
            CERTIFICATE_FUTURE,
            TRUSTED_DATES,
            plan -> plan.root.days(2, 3)));
  }

  private static void trustAlone(Plan plan, X509Certificate client) {
    plan.trusted.clear();
    plan.trusted.add(client);
    plan.sent.clear();
    plan.sent.add(client);
  }

  private static X509Certificate selfSigned(Plan plan, String keyType) throws Exception {
    Draft stranger = plan.stranger("stranger", keyType);
    return stranger.signedBy(stranger);
  }

  private static void limit(Draft draft, BasicConstraints constraints) {
    draft.with(Extension.basicConstraints, true, constraints);
  }

  private static void forbidSigning(Draft ca) {
    ca.with(Extension.keyUsage, true, new KeyUsage(KeyUsage.cRLSign));
  }
}
