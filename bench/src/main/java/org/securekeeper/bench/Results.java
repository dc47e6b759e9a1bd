package org.securekeeper.bench;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Every figure of a run: one value for each round. */
final class Results {
  record Key(String section, String metric, String row, Variant variant) {}

  private final Map<Key, List<Double>> values = new LinkedHashMap<>();

  void add(String section, String row, Variant variant, Map<String, Double> figures) {
    figures.forEach(
        (metric, value) ->
            values
                .computeIfAbsent(new Key(section, metric, row, variant), key -> new ArrayList<>())
                .add(value));
  }

  Collection<Key> keys() {
    return values.keySet();
  }

  List<Double> rounds(Key key) {
    return values.getOrDefault(key, List.of());
  }

  /** NaN if it was not measured. */
  double median(Key key) {
    return medianOf(rounds(key).stream());
  }

  /** Of the rounds' differences from the same figure of {@code other}; NaN without either. */
  double medianDifference(Key key, Variant other) {
    List<Double> ours = rounds(key);
    List<Double> theirs = rounds(new Key(key.section(), key.metric(), key.row(), other));
    return medianOf(
        IntStream.range(0, Math.min(ours.size(), theirs.size()))
            .mapToObj(round -> ours.get(round) - theirs.get(round)));
  }

  private static double medianOf(Stream<Double> figures) {
    List<Double> sorted = figures.sorted().toList();
    int size = sorted.size();
    return size == 0 ? Double.NaN : (sorted.get((size - 1) / 2) + sorted.get(size / 2)) / 2;
  }

  double median(String section, String metric, String row, Variant variant) {
    return median(new Key(section, metric, row, variant));
  }

  /** Half the distance from the lowest round to the highest, as a share of the median. */
  double spread(Key key) {
    var range = rounds(key).stream().mapToDouble(Double::doubleValue).summaryStatistics();
    return (range.getMax() - range.getMin()) / 2 / median(key);
  }

  /** The median of whichever stock server with TLS did better. */
  double bestTls(String section, String metric, String row, boolean higherIsBetter) {
    return Stream.of(Variant.JDK, Variant.OPENSSL)
        .map(variant -> median(section, metric, row, variant))
        .filter(median -> !median.isNaN())
        .reduce(higherIsBetter ? Math::max : Math::min)
        .orElse(Double.NaN);
  }

  /** Against whichever of its rivals had the higher {@code decisive} figure in that row. */
  Ratio ratio(Key ours, String decisive) {
    Variant faster =
        ours.variant().rivals().stream()
            .filter(one -> !rounds(new Key(ours.section(), decisive, ours.row(), one)).isEmpty())
            .max(Comparator.comparing(one -> median(ours.section(), decisive, ours.row(), one)))
            .orElse(Variant.OPENSSL);
    return Ratio.of(
        rounds(ours), rounds(new Key(ours.section(), ours.metric(), ours.row(), faster)));
  }

  /** The highest of all rounds and rows; NaN if there is none. */
  double highest(String metric, Variant variant) {
    return values.entrySet().stream()
        .filter(
            entry -> entry.getKey().metric().equals(metric) && entry.getKey().variant() == variant)
        .flatMap(entry -> entry.getValue().stream())
        .reduce(Math::max)
        .orElse(Double.NaN);
  }

  List<String> rows(String section) {
    return keys().stream()
        .filter(key -> key.section().equals(section))
        .map(Key::row)
        .distinct()
        .toList();
  }
}
