package org.securekeeper.certificates;

import java.util.List;
import java.util.stream.Stream;

/** The traits whose outcome is known, by kind. */
public enum Traits {
  KEYS(KeyTraits.all()),
  CHAINS(ChainTraits.ofChains()),
  TRUST_FILES(ChainTraits.ofTrustFiles()),
  USAGES(ExtensionTraits.ofUsages()),
  POLICIES(ExtensionTraits.ofPolicies()),
  ENCODINGS(NameTraits.ofEncodings()),
  CONSTRAINTS(ConstraintTraits.all());

  public final List<Trait> members;

  Traits(List<Trait> members) {
    this.members = members;
  }

  static List<Trait> all() {
    return Stream.of(values()).flatMap(kind -> kind.members.stream()).toList();
  }
}
