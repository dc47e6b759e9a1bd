package org.securekeeper.certificates;

import static org.securekeeper.certificates.Trait.accepted;
import static org.securekeeper.certificates.Trait.refused;
import static org.securekeeper.certificates.Trait.stricter;
import static org.securekeeper.protocol.EnclaveError.CERTIFICATE_SIGNATURE;
import static org.securekeeper.protocol.EnclaveError.CERTIFICATE_UNPROVEN;
import static org.securekeeper.protocol.EnclaveError.CERTIFICATE_UNSUPPORTED;

import java.util.ArrayList;
import java.util.List;

/** Kinds of key and signature. */
final class KeyTraits {
  private KeyTraits() {}

  static List<Trait> all() {
    List<Trait> all = new ArrayList<>();
    for (String type : List.of("secp384r1", "secp521r1", "RSA-2048", "RSASSA-PSS")) {
      all.add(accepted("a client's key of " + type, plan -> plan.leaf.keyType = type));
      all.add(
          accepted(
              "CAs' keys of " + type,
              plan -> {
                plan.root.keyType = type;
                plan.issuer.keyType = type;
              }));
    }
    for (String type : List.of("secp256r1", "RSA-2048")) {
      all.add(
          refused(
              "another's certificate for " + type,
              CERTIFICATE_UNPROVEN,
              plan -> {
                plan.leaf.keyType = type;
                plan.wrongKey = true;
              }));
      for (String hash : List.of("SHA384", "SHA512")) {
        all.add(accepted(hash + " by " + type, plan -> signLeaf(plan, type, hash)));
      }
      all.add(
          stricter(
              "SHA-1 by " + type,
              CERTIFICATE_SIGNATURE,
              "SHA-1",
              plan -> signLeaf(plan, type, "SHA1")));
    }
    all.addAll(
        List.of(
            accepted(
                "PSS by a plain RSA key",
                plan -> {
                  signLeaf(plan, "RSA-2048", plan.any(List.of("SHA256", "SHA384", "SHA512")));
                  plan.leaf.signedWithPss = true;
                }),
            refused("MD5", CERTIFICATE_SIGNATURE, plan -> signLeaf(plan, "RSA-2048", "MD5")),
            accepted("a root that signs itself with SHA-1", plan -> plan.root.hash = "SHA1"),
            accepted(
                "a root that signs itself with MD5",
                plan -> {
                  plan.root.keyType = "RSA-2048";
                  plan.root.hash = "MD5";
                }),
            stricter(
                "a client's key of Ed25519",
                CERTIFICATE_UNSUPPORTED,
                "Ed25519",
                plan -> plan.leaf.keyType = "Ed25519"),
            stricter(
                "a client's key of Ed448",
                CERTIFICATE_UNSUPPORTED,
                "Ed448",
                plan -> plan.leaf.keyType = "Ed448"),
            stricter(
                "an issuer's key of Ed25519",
                CERTIFICATE_SIGNATURE,
                "Ed25519",
                plan -> plan.issuer.keyType = "Ed25519"),
            stricter(
                "a root's key of Ed25519",
                CERTIFICATE_UNSUPPORTED,
                "Ed25519",
                plan -> plan.root.keyType = "Ed25519"),
            stricter(
                "a client's key of RSA-1024",
                CERTIFICATE_UNSUPPORTED,
                "2,048 bits",
                plan -> plan.leaf.keyType = "RSA-1024"),
            stricter(
                "an issuer's key of RSA-1024",
                CERTIFICATE_UNSUPPORTED,
                "2,048 bits",
                plan -> plan.issuer.keyType = "RSA-1024")));
    return all;
  }

  private static void signLeaf(Plan plan, String type, String hash) {
    plan.issuer.keyType = type;
    plan.leaf.hash = hash;
  }
}
