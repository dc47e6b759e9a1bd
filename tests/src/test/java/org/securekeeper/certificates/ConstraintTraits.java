package org.securekeeper.certificates;

import static org.securekeeper.certificates.NameTraits.name;
import static org.securekeeper.certificates.NameTraits.names;
import static org.securekeeper.certificates.NameTraits.prefix;
import static org.securekeeper.certificates.Trait.accepted;
import static org.securekeeper.certificates.Trait.refused;
import static org.securekeeper.certificates.Trait.stricter;
import static org.securekeeper.protocol.EnclaveError.CERTIFICATE_NAME;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.bouncycastle.asn1.DERBMPString;
import org.bouncycastle.asn1.DERIA5String;
import org.bouncycastle.asn1.DERPrintableString;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.NameConstraints;

/** Name constraints. */
final class ConstraintTraits {
  private static final String CORP = "dns corp.example";
  private static final String MERGING = "merges the name constraints";
  private static final List<String> BASES =
      List.of(
          CORP,
          "dns A.corp.example",
          "dns other.example",
          "email corp.example",
          "email .corp.example",
          "email ann@corp.example",
          "uri corp.example",
          "uri .corp.example",
          "ip 10.0.0.0/8",
          "ip 10.1.2.0/23",
          "ip fd00::/16",
          "dir O=Corp",
          "dir O=corp,OU=Ops",
          "dir O=Other");
  private static final List<String> NAMES =
      List.of(
          CORP,
          "dns a.CORP.example",
          "dns b.a.corp.example",
          "dns evilcorp.example",
          "dns corp.example.evil",
          "email ann@corp.example",
          "email joann@corp.example",
          "email ann@a.corp.example",
          "email ann@evilcorp.example",
          "uri spiffe://corp.example/app",
          "uri https://ann@a.corp.example:8443/x?y#z",
          "uri https://corp.example@evil.example/",
          "uri https://evil.example/@corp.example",
          "ip 10.1.3.4",
          "ip 10.1.4.4",
          "ip 11.0.0.1",
          "ip fd00::1",
          "dir O=Corp,OU=Ops,CN=x");

  /**
   * A base, whether it covers the name, and the name. "cn" and "subject" are parts of a subject.
   */
  private static final String CASES =
      """
      dns corp.example | covers | dns a.CORP.example
      dns corp.example | covers | dns corp.example
      dns corp.example | misses | dns evilcorp.example
      dns a.corp.example | misses | dns corp.example
      dns corp.example | covers | cn a-1.corp.example
      dns corp.example | misses | cn a-1.other.example
      dns corp.example | misses | cn 1-2
      email corp.example | covers | email ann@corp.example
      email corp.example | misses | email ann@a.corp.example
      email .corp.example | covers | email ann@a.corp.example
      email ann@corp.example | misses | email joann@corp.example
      email corp.example | misses | subject ann@other.example
      uri corp.example | covers | uri https://ann@corp.example:8443/x@y
      uri corp.example | misses | uri spiffe://a.corp.example/b
      uri .corp.example | covers | uri spiffe://a.corp.example?b
      ip 10.1.2.0/23 | covers | ip 10.1.3.4
      ip 10.1.2.0/23 | misses | ip 10.1.4.4
      ip 10.0.0.0/8 | misses | ip fd00::1
      ip 10.0.0.0/8 | misses | cn 11.0.0.1
      dir O=corp,OU=Ops | covers | dir O=Corp,OU=Ops,CN=x
      dir O=Corp,OU=Ops | misses | dir O=Corp
      dir O=Corp | misses | dir OU=Corp
      dir O=MegaCorp | misses | dir O=Corp
      dir O=Corp | misses | dir O=MegaCorp
      """;

  private ConstraintTraits() {}

  static List<Trait> all() {
    List<Trait> all = new ArrayList<>(ofKinds());
    for (String line : CASES.lines().toList()) {
      String[] parts = line.split(" \\| ");
      boolean excluding = parts[0].startsWith("dir"); // so that the subject does not decide
      Consumer<Plan> shape =
          plan -> {
            List<String> base = List.of(parts[0]);
            constrain(
                plan.issuer, true, excluding ? List.of() : base, excluding ? base : List.of());
            give(plan.leaf, parts[2]);
          };
      all.add(
          parts[1].equals("covers") != excluding
              ? accepted(line, shape)
              : refused(line, CERTIFICATE_NAME, shape));
    }
    return all;
  }

  private static List<Trait> ofKinds() {
    return List.of(
        refused(
            "a name outside constraints that are not critical",
            CERTIFICATE_NAME,
            permitting(false, CORP, "dns other.example")),
        refused("a subject outside", CERTIFICATE_NAME, permitting(true, "dir O=Corp", CORP)),
        accepted(
            "no subject, under constraints on subjects",
            permitting(true, "dir O=Corp", CORP).andThen(NameTraits::dropSubject)),
        accepted("constraints on another kind of name", permitting(true, "upn corp.example", CORP)),
        refused(
            "constraints on Windows accounts",
            CERTIFICATE_NAME,
            permitting(true, "upn corp.example", "upn ann@corp.example")),
        accepted("a common name that is no host's", permitting(true, CORP, "cn a_b.example")),
        accepted("a common name with a tilde", permitting(true, CORP, "cn a~b.example")),
        accepted(
            "a unit, under constraints on mailboxes",
            plan -> {
              constrain(plan.issuer, true, List.of("email corp.example"), List.of());
              prefix(plan.leaf, BCStyle.OU, new DERUTF8String("Ops"));
            }),
        accepted("a common name that ends in a dot", permitting(true, CORP, "cn other.")),
        accepted("a common name that is a number", permitting(true, CORP, "cn 12345")),
        accepted(
            "a common name beside a name of its kind",
            permitting(true, CORP, CORP).andThen(plan -> give(plan.leaf, "cn other.example"))),
        accepted(
            "a mailbox in the subject, beside other names",
            permitting(true, "email corp.example", CORP)
                .andThen(plan -> give(plan.leaf, "subject ann@other.example"))),
        refused(
            "a URI without a host",
            CERTIFICATE_NAME,
            permitting(true, "uri corp.example", "uri urn:corp.example")),
        accepted(
            "a name outside the root's constraints",
            plan -> {
              constrain(plan.root, true, List.of(CORP), List.of());
              give(plan.leaf, "dns other.example");
            }),
        refused(
            "an intermediate's name outside",
            CERTIFICATE_NAME,
            plan -> {
              constrain(plan.deepen(), true, List.of(CORP), List.of());
              give(plan.issuer, "dns other.example");
            }),
        accepted(
            "the same, where a CA certifies its own next key",
            plan -> {
              constrain(plan.deepen(), true, List.of(CORP), List.of());
              give(plan.issuer, "dns other.example");
              plan.issuer.name.clear();
              plan.issuer.name.addAll(plan.upper.name);
            }),
        refused(
            "a client outside that has its issuer's subject",
            CERTIFICATE_NAME,
            permitting(true, CORP, "dns other.example")
                .andThen(
                    plan -> {
                      plan.leaf.name.clear();
                      plan.leaf.name.addAll(plan.issuer.name);
                    })),
        stricter(
            "a name outside the one that is permitted and, higher up, excluded",
            CERTIFICATE_NAME,
            MERGING,
            plan -> {
              constrain(plan.deepen(), true, List.of(), List.of("dns other.example"));
              constrain(
                  plan.issuer, true, List.of("dns other.example", "ip 10.0.0.0/8"), List.of());
              give(plan.leaf, CORP);
            }),
        Trait.looser(
            "the second of two names that a CA permits within another's",
            MERGING,
            plan -> {
              constrain(plan.deepen(), true, List.of(CORP), List.of());
              constrain(
                  plan.issuer,
                  true,
                  List.of("dns a.corp.example", "dns b.corp.example"),
                  List.of());
              give(plan.leaf, "dns b.corp.example");
            }),
        refused(
            "an excluded name",
            CERTIFICATE_NAME,
            plan -> {
              constrain(plan.deepen(), true, List.of(), List.of("dns x.example", CORP));
              names(plan.leaf, List.of("dns other.example", "dns a.corp.example"));
            }),
        refused(
            "constraints with a maximum",
            CERTIFICATE_NAME,
            plan -> {
              GeneralSubtree[] bounded = {
                new GeneralSubtree(name(CORP), BigInteger.ZERO, BigInteger.TWO)
              };
              plan.issuer.with(Extension.nameConstraints, true, new NameConstraints(bounded, null));
            }),
        stricter(
            "an address of IPv6 that starts like one of IPv4",
            CERTIFICATE_NAME,
            "IPv6",
            permitting(true, "ip 10.0.0.0/8", "ip a00::1")),
        refused(
            "every host's name is excluded",
            CERTIFICATE_NAME,
            plan -> {
              constrain(plan.issuer, true, List.of(), List.of("dns "));
              give(plan.leaf, CORP);
            }),
        stricter(
            "an excluded subject in another kind of string",
            CERTIFICATE_NAME,
            "another kind of string",
            plan -> {
              constrain(plan.issuer, true, List.of(), List.of("dir O=Corp"));
              prefix(plan.leaf, BCStyle.O, new DERBMPString("Corp"));
            }));
  }

  /** With two CAs that have constraints, stock may lose some of them. */
  static Trait randomConstraints(boolean twoCas) {
    return new Trait(
        "random constraints",
        twoCas ? Trait.Outcome.ONLY_STOCK_ACCEPTS : Trait.Outcome.BY_CHANCE,
        CERTIFICATE_NAME,
        MERGING,
        plan -> {
          for (Draft ca : twoCas ? List.of(plan.issuer, plan.deepen()) : List.of(plan.issuer)) {
            constrain(ca, plan.random.nextBoolean(), plan.some(BASES, 3), plan.some(BASES, 1));
          }
          names(plan.leaf, plan.some(NAMES, 3));
          if (plan.random.nextBoolean()) {
            plan.leaf.name.add(
                new RDN(
                    BCStyle.CN,
                    new DERUTF8String(
                        plan.any(
                            List.of("a.corp.example", "kafka", "10.1.3.4", "11.0.0.1", "a_b")))));
          }
          if (plan.random.nextBoolean()) {
            prefix(
                plan.leaf,
                BCStyle.EmailAddress,
                new DERIA5String(plan.any(List.of("ann@corp.example", "ann@other.example"))));
          }
          for (Draft draft : List.of(plan.leaf, plan.issuer)) {
            if (plan.random.nextInt(4) > 0) {
              prefix(draft, BCStyle.OU, new DERPrintableString(plan.any(List.of("Ops", "Dev"))));
              prefix(draft, BCStyle.O, new DERUTF8String("Corp"));
            }
          }
        });
  }

  private static Consumer<Plan> permitting(boolean critical, String base, String name) {
    return plan -> {
      constrain(plan.issuer, critical, List.of(base), List.of());
      give(plan.leaf, name);
    };
  }

  private static void give(Draft draft, String name) {
    String value = name.split(" ")[1];
    switch (name.split(" ")[0]) {
      case "cn" -> draft.name.add(new RDN(BCStyle.CN, new DERUTF8String(value)));
      case "subject" -> prefix(draft, BCStyle.EmailAddress, new DERIA5String(value));
      default -> names(draft, List.of(name));
    }
  }

  private static void constrain(
      Draft ca, boolean critical, List<String> permitted, List<String> excluded) {
    if (permitted.size() + excluded.size() > 0) {
      ca.with(
          Extension.nameConstraints,
          critical,
          new NameConstraints(subtrees(permitted), subtrees(excluded)));
    }
  }

  private static GeneralSubtree[] subtrees(List<String> bases) {
    return bases.isEmpty()
        ? null
        : bases.stream().map(base -> new GeneralSubtree(name(base))).toArray(GeneralSubtree[]::new);
  }
}
