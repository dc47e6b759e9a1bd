package org.securekeeper.policy;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.securekeeper.jni.Cipher;
import org.securekeeper.jni.Images;
import org.securekeeper.owner.internal.offline.PolicyExplainer;

/** Says what a policy allows, and why. */
@Deprecated
public record Judge(Images images, Instant now) {
  /** Whether a request is allowed, and why. */
  public record Verdict(boolean allowed, List<String> reasons) {}

  public Cipher load(Policy policy) throws IOException {
    return new PolicyExplainer(images, now).load(policy);
  }

  public Verdict explain(Policy policy, byte[] certificate, Cipher.Demand demand)
      throws IOException {
    var verdict = new PolicyExplainer(images, now).explain(policy, certificate, demand);
    return new Verdict(verdict.allowed(), verdict.reasons());
  }
}
