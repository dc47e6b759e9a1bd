package org.securekeeper.host.internal.verified;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.apache.zookeeper.metrics.MetricsContext;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.archive.Archive;
import org.securekeeper.history.internal.archive.Gap;
import org.securekeeper.history.internal.ledger.FollowedTree;
import org.securekeeper.history.internal.witness.WitnessStatus;

/** The metrics that only a verified deployment has. Witnesses are labelled by number, from 1. */
public final class HistoryMetrics {
  private HistoryMetrics() {}

  public static void register(MetricsContext context, VerifiedHistory history) {
    context.registerGauge("securekeeper_history_size", () -> history.checkpoint().size());
    context.registerGauge("securekeeper_history_floor", () -> history.checkpoint().floor());
    context.registerGauge("securekeeper_history_fault", () -> history.fault().isEmpty() ? 0 : 1);
    context.registerGauge(
        "securekeeper_ledger_halted",
        () -> ofTree(history, tree -> tree.books().halt() == null ? 0 : 1));
    context.registerGauge(
        "securekeeper_ledger_nodes", () -> ofTree(history, tree -> tree.getNodeCount() - 1));
    context.registerGauge("securekeeper_ledger_max_nodes", history::nodesMax);
    context.registerGauge(
        "securekeeper_kept_paths", () -> ofTree(history, tree -> tree.books().kept().size()));
    context.registerGauge("securekeeper_archive_bytes", () -> ofArchive(history, Archive::bytes));
    context.registerGauge(
        "securekeeper_archive_missing_entries",
        () -> ofArchive(history, archive -> missing(archive, history)));
    context.registerGauge("securekeeper_witnesses", () -> history.witnesses().heard().size());
    context.registerGauge("securekeeper_witnesses_serving", history::serving);
    context.registerGauge(
        "securekeeper_witnesses_rolled_back",
        () ->
            history.witnesses().heard().stream()
                .filter(
                    one -> one != null && one.status().state() == WitnessStatus.State.ROLLED_BACK)
                .count());
    context.registerGaugeSet("securekeeper_witness_lag", () -> lags(history));
    context.registerGaugeSet("securekeeper_lies", history.lies()::byKind);
  }

  private static long ofArchive(VerifiedHistory history, Function<Archive, Long> value) {
    Archiving archiving = history.archiving();
    return archiving == null || history.tree() == null ? 0 : value.apply(archiving.archive());
  }

  private static long missing(Archive archive, VerifiedHistory history) {
    return archive.gaps(history.books().kept().horizon().size()).stream()
        .mapToLong(Gap::size)
        .sum();
  }

  private static int ofTree(VerifiedHistory history, ToIntFunction<FollowedTree> value) {
    FollowedTree tree = history.tree();
    return tree == null ? 0 : value.applyAsInt(tree);
  }

  /** A witness that does not answer is taken to have what it last anchored for this ledger. */
  private static Map<String, Number> lags(VerifiedHistory history) {
    Witnesses witnesses = history.witnesses();
    List<Courier.@Nullable Heard> heard = witnesses.heard();
    Map<String, Number> lags = new HashMap<>();
    for (int i = 0; i < heard.size(); i++) {
      Courier.Heard one = heard.get(i);
      long has = one == null ? witnesses.anchors().sizeAt(i) : one.status().checkpoint().size();
      lags.put(String.valueOf(i + 1), Math.max(0, history.checkpoint().size() - has));
    }
    return lags;
  }
}
