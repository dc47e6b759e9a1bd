package org.securekeeper.policy;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.jni.Cipher;
import org.securekeeper.jni.Cipher.Demand;
import org.securekeeper.jni.Images;
import org.securekeeper.owner.Bundle;
import org.securekeeper.policy.Policy.Rule;

/** Asks the entry enclave's own policy code, on the owner's machine. */
public record Judge(Images images, Instant now) {
  /** {@code reasons} has one line for an allowed demand, and one for each near miss otherwise. */
  public record Verdict(boolean allowed, List<String> reasons) {}

  private static final int AS_ANCESTOR = -2;

  /** Also shows that the enclave accepts the table. */
  public Cipher load(Policy policy) throws IOException {
    return new Cipher(images, Bundle.forVerdicts(policy.table(), now));
  }

  private int decide(Policy policy, byte[] certificate, Demand demand) throws IOException {
    try (Cipher enclave = load(policy)) {
      return enclave.decide(certificate, demand);
    }
  }

  public Verdict explain(Policy policy, byte[] certificate, Demand demand) throws IOException {
    int verdict = decide(policy, certificate, demand);
    if (verdict != 0) {
      String otherwise =
          verdict == AS_ANCESTOR
              ? "it is an ancestor of a path that the client has a right on"
              : "every client needs that";
      return new Verdict(
          true,
          List.of(
              policy.rules().stream()
                  .filter(rule -> rule.line() == verdict)
                  .map(Judge::cite)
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
    Rule relaxed =
        new Rule(rule.line(), "", rule.names(), rule.andBelow(), rights, Conditions.ANYONE);
    return decide(new Policy(List.of(), List.of(relaxed), List.of()), certificate, demand) != 0;
  }

  private static String cite(Rule rule) {
    return "line " + rule.line() + ": " + rule.text().replaceAll("\\s+", " ");
  }
}
