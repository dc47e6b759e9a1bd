package org.securekeeper.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.securekeeper.jni.Images;
import org.securekeeper.kit.Product;
import org.securekeeper.owner.internal.offline.PolicyExplainer;

/** For Jazzer: any text is refused with its place, or gives a table that the enclave accepts. */
public final class PolicyFuzzer {
  private static final String SEED =
      """
      # A comment
      group payments = cn("billing") or ou("Payments")
      /apps/billing/**  read: group(payments) or (san("10.0.0.1") and issuer("CN=ca"))
      /apps/*-x  create, write, delete: subject("CN=a,O=b") and size <= 4096 and ephemeral
      "/a b/*"  write, admin, see: anyone and checksVersion and after("2027-03-01T00:00:00Z")
      /**  all: key("sha256:%s")
      """
          .formatted("9f".repeat(32));

  private static PolicyExplainer explainer;

  public static void fuzzerInitialize() throws IOException {
    explainer = new PolicyExplainer(Images.in(Product.DIST.resolve("lib/native")), Instant.EPOCH);
    explainer.load(Policy.parse(SEED)).close();
    Files.writeString(Path.of(System.getenv("SEEDS"), "seed-policy"), SEED);
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    Policy policy;
    try {
      policy = Policy.parse(new String(input, UTF_8));
    } catch (IOException refused) {
      if (!refused.getMessage().matches("(?is).*line \\d+, column \\d+.*")) {
        throw refused;
      }
      return;
    }
    explainer.load(policy).close();
  }
}
