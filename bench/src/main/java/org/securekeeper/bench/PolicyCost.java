package org.securekeeper.bench;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.securekeeper.attest.AttestationException;
import org.securekeeper.bench.Generator.Clients;

/**
 * What 1,000 rules cost pipelined GET. Two JVMs differ by more than that, so one server has the
 * policy put in force and lifted, under the same connections, and each pair of runs gives a ratio.
 */
record PolicyCost(Lab lab, Run run) {
  static final String SECTION = "With a policy";
  static final String ROW = "GET" + Cells.PIPELINED;
  static final String RATIO = "% of the run beside it, without rules";

  /** Every rule applies to the one client, and the rule that allows a read has 996 siblings. */
  private static final String RULES =
      Stream.concat(
              Stream.of("", "/listed/**", "/made-*/**"),
              IntStream.range(0, 997).mapToObj(i -> "/client-" + i + "/**"))
          .map(path -> Run.ROOT + path + " all: cn(\"bench\") and size <= 4096\n")
          .collect(Collectors.joining());

  void measure(Target target) throws IOException, InterruptedException {
    run.progress(SECTION);
    try (Clients clients = run.generator().connect(target, 4)) {
      for (int pair = -10; pair < 5 * run.rounds(); pair++) {
        Map<Variant, Double> rates = new EnumMap<>(Variant.class);
        for (boolean ruled : List.of(pair % 2 == 0, pair % 2 != 0)) {
          Variant variant = ruled ? Variant.POLICY : Variant.SECUREKEEPER;
          Map<String, Double> figures = take(target, clients, ruled);
          rates.put(variant, Objects.requireNonNull(figures.get(Meter.THROUGHPUT)));
          run.results().add(SECTION, ROW, variant, pair < 0 ? Map.of() : figures);
        }
        double ratio =
            Objects.requireNonNull(rates.get(Variant.POLICY))
                / Objects.requireNonNull(rates.get(Variant.SECUREKEEPER));
        run.results()
            .add(SECTION, ROW, Variant.POLICY, pair < 0 ? Map.of() : Map.of(RATIO, 100 * ratio));
      }
    }
  }

  private Map<String, Double> take(Target target, Clients clients, boolean ruled)
      throws IOException, InterruptedException {
    try {
      lab.putInForce(ruled ? RULES : null, target.connectString());
    } catch (GeneralSecurityException | AttestationException e) {
      throw new IOException("Cannot change the policy: " + e.getMessage(), e);
    }
    target.settle();
    return clients.during(
        run.seconds() / 2,
        Operations.IN_FLIGHT,
        (out, client, n) -> Requests.get(out, Operations.HOMES.get(client)));
  }
}
