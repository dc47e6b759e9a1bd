package org.securekeeper.certificates;

import static org.securekeeper.kit.Product.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.Stock;
import org.securekeeper.protocol.EnclaveError;

/** Stock ZooKeeper and SecureKeeper, which both trust the files of some plans. */
final class Round implements AutoCloseable {
  /**
   * What the two made of one client.
   *
   * @param cause what our log says, or the command that refused the trust file; null for a session
   * @param heard what our client was told
   */
  record Verdicts(boolean stockAccepts, String cause, String heard) {
    boolean weAccept() {
      return cause == null;
    }

    boolean weSay(EnclaveError error) {
      return cause != null
          && (cause.contains(error.text()) || cause.contains(BY_COMMAND.getOrDefault(error, "\0")));
    }
  }

  /** How a command that refuses a trust file says the same. */
  private static final Map<EnclaveError, String> BY_COMMAND =
      Map.of(
          EnclaveError.CERTIFICATE_EXPIRED, "has expired, and",
          EnclaveError.CERTIFICATE_UNSUPPORTED, "and needs a key of");

  private final Map<Plan, String> refusedFiles = new IdentityHashMap<>();
  private final Ensemble ours;
  private final Stock stock;

  Round(Path folder, List<Plan> plans) throws Exception {
    Path all = Files.createDirectories(folder).resolve("all.jks");
    Files.write(
        all, TrustFiles.JKS.encode(plans.stream().flatMap(plan -> plan.trusted.stream()).toList()));
    stock = new Stock(folder.resolve("stock"), Options.of("ssl.trustStore.location=" + all));
    ours = new Ensemble(folder.resolve("ours"), 1, Options.of());
    for (Plan plan : plans) {
      TrustFiles form = plan.any(List.of(TrustFiles.values()));
      Path file = Files.write(folder.resolve("trusted"), form.encode(plan.trusted));
      Product.Result added = ours.asOwner("client-ca", "add", file);
      if (added.code() != 0) {
        refusedFiles.put(plan, added.failed());
      }
    }
    ours.asOwner("provision").ok();
  }

  Verdicts ask(Caller caller) throws Exception {
    boolean stockAccepts = caller.call(stock).failure() == null;
    int logged = ours.log(1).length();
    Caller.Attempt attempt = caller.call(ours);
    if (attempt.failure() == null) {
      return new Verdicts(stockAccepts, null, null);
    }
    Pattern line = Pattern.compile("TLS handshake with \\S+:" + attempt.port() + " failed: (.*)\n");
    Matcher found =
        await()
            .pollInterval(Duration.ofMillis(2))
            .until(() -> line.matcher(ours.log(1).substring(logged)), Matcher::find);
    return new Verdicts(
        stockAccepts, refusedFiles.getOrDefault(caller.plan(), found.group(1)), attempt.failure());
  }

  @Override
  public void close() {
    ours.close();
    stock.close();
  }
}
