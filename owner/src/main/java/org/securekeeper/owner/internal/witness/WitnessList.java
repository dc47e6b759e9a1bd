package org.securekeeper.owner.internal.witness;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Witnessing;

/** Writes witnesses.txt: whose signatures make a receipt good, in the policy format of Sigsum. */
public final class WitnessList {
  public static final String FILE = "witnesses.txt";

  private WitnessList() {}

  /** With every set of witnesses that the deployment has had, so that old receipts stay good. */
  public static String of(OwnerState state, Secrets secrets) {
    StorageKeys keys = new StorageKeys(secrets, state.deployment());
    Witnessing witnessing = state.witnessing();
    Set<String> lines = new LinkedHashSet<>();
    lines.add(
        "# The public keys that check this deployment's receipts. The last set is the newest.");
    witnessing.eras().forEach(era -> lines.add("log " + Mandate.of(keys, era.keySet()).key()));
    List<String> groups = new ArrayList<>();
    for (List<Witnessing.Member> set : witnessing.sets()) {
      List<String> names = new ArrayList<>();
      for (Witnessing.Member member : set) {
        String name = "witness-" + member.number() + (set.size() == 1 ? "-alone" : "");
        NoteKey key = NoteKey.ofWitness(member.address(), keys.witness(member.salt()), set.size());
        lines.add("witness " + name + " " + key + " securekeeper://" + member.address());
        names.add(name);
      }
      groups.add("set-" + (groups.size() + 1));
      lines.add(
          "group set-"
              + groups.size()
              + " "
              + (set.size() / 2 + 1)
              + " "
              + String.join(" ", names));
    }
    lines.add("group any-set any " + String.join(" ", groups));
    lines.add("quorum any-set");
    return String.join("\n", lines) + "\n";
  }
}
