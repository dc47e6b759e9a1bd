package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.jni.Cipher;
import org.securekeeper.jni.Cipher.Demand;
import org.securekeeper.jni.Images;
import org.securekeeper.owner.internal.provisioning.KeyFields;
import org.securekeeper.policy.Policy;
import org.securekeeper.policy.Policy.Rule;
import org.securekeeper.policy.Right;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Format;

/** Says what a policy allows and why, by running the entry enclave's own code on this machine. */
public record PolicyExplainer(Images images, Instant now) {
  /** {@code reasons} has one line for an allowed demand, and one for each near miss otherwise. */
  public record Verdict(boolean allowed, List<String> reasons) {}

  /** Also shows that the enclave accepts the table. */
  public Cipher load(Policy policy) throws IOException {
    return new Cipher(
        images, KeyFields.ofNobody(now).add(BundleField.POLICY, policy.table()).toBytes());
  }

  private int decide(Policy policy, byte[] certificate, Demand demand) throws IOException {
    try (Cipher enclave = load(policy)) {
      return enclave.decide(certificate, demand);
    }
  }

  public Verdict explain(Policy policy, byte[] certificate, Demand demand) throws IOException {
    int verdict = decide(policy, certificate, demand);
    if (verdict != Format.DENIED) {
      String otherwise =
          verdict == Format.AS_ANCESTOR
              ? "it is an ancestor of a path that the client has a right on"
              : "every client needs that";
      return new Verdict(
          true,
          List.of(
              policy.rules().stream()
                  .filter(rule -> rule.line() == verdict)
                  .map(PolicyExplainer::cite)
                  .findFirst()
                  .orElse(otherwise)));
    }
    List<String> reasons = new ArrayList<>();
    for (Rule rule : policy.rules()) {
      if (wouldAllow(rule, Right.ALL.bits, certificate, demand)) {
        boolean hasRight = wouldAllow(rule, rule.rights(), certificate, demand);
        reasons.add(
            (hasRight ? "the condition is not met in " : "the right is not given by ")
                + cite(rule));
      }
    }
    return new Verdict(false, reasons.isEmpty() ? List.of("no rule's path matches") : reasons);
  }

  /** Whether the rule alone would allow, with these rights and for anyone. */
  private boolean wouldAllow(Rule rule, int rights, byte[] certificate, Demand demand)
      throws IOException {
    byte[] noCondition = new byte[0];
    Rule relaxed = new Rule(rule.line(), "", rule.names(), rule.andBelow(), rights, noCondition);
    return decide(new Policy(List.of(), List.of(relaxed), List.of()), certificate, demand)
        != Format.DENIED;
  }

  private static String cite(Rule rule) {
    return "line " + rule.line() + ": " + rule.text().replaceAll("\\s+", " ");
  }
}
