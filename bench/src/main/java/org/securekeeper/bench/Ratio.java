package org.securekeeper.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/**
 * One server's figure divided by another's, round by round. The two figures of a round are taken a
 * moment apart, so whatever else slows the machine then is mostly divided out.
 *
 * @param logs the logarithm of each round's ratio; empty if either side was not measured
 */
record Ratio(List<Double> logs) {
  static Ratio of(List<Double> ours, List<Double> theirs) {
    return new Ratio(
        IntStream.range(0, Math.min(ours.size(), theirs.size()))
            .mapToObj(round -> Math.log(ours.get(round) / theirs.get(round)))
            .toList());
  }

  /** The geometric mean of several ratios, in each round that they all have. */
  static Ratio meanOf(List<Ratio> ratios) {
    int rounds = ratios.stream().mapToInt(ratio -> ratio.logs.size()).min().orElse(0);
    List<Double> logs = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      double sum = 0;
      for (Ratio ratio : ratios) {
        sum += ratio.logs.get(round);
      }
      logs.add(sum / ratios.size());
    }
    return new Ratio(logs);
  }

  /** The geometric mean of the rounds; NaN without any. */
  double value() {
    return Math.exp(statistics().getMean());
  }

  private DescriptiveStatistics statistics() {
    return new DescriptiveStatistics(logs.stream().mapToDouble(Double::doubleValue).toArray());
  }

  /** The value and its 95% confidence interval, by Student's t on the logarithms. */
  @Override
  public String toString() {
    int rounds = logs.size();
    if (rounds < 2) {
      return rounds == 0 ? "" : String.format(Locale.ROOT, "%.2f", value());
    }
    double t = new TDistribution(rounds - 1).inverseCumulativeProbability(0.975);
    double margin = Math.exp(t * statistics().getStandardDeviation() / Math.sqrt(rounds));
    return String.format(
        Locale.ROOT, "%.2f (%.2f to %.2f)", value(), value() / margin, value() * margin);
  }
}
