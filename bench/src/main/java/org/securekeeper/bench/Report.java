package org.securekeeper.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes a run's results as tables, as JSON and as charts. */
record Report(Results results, String conditions) {
  /** Returns the tables. */
  String write(Path folder) throws IOException {
    Files.createDirectories(folder);
    StringBuilder text = new StringBuilder(conditions + "\n" + Goals.tables(results));
    for (String section : results.keys().stream().map(Results.Key::section).distinct().toList()) {
      List<Results.Key> keys =
          results.keys().stream().filter(key -> key.section().equals(section)).toList();
      List<String> metrics = keys.stream().map(Results.Key::metric).distinct().toList();
      List<Variant> variants = keys.stream().map(Results.Key::variant).distinct().sorted().toList();
      String file = section.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-") + ".svg";
      Files.writeString(
          folder.resolve(file), new Chart(results, section, metrics.get(0), variants).svg());
      text.append("\n## ").append(section).append("\n");
      text.append(ratios(section, metrics.get(0), variants));
      metrics.forEach(metric -> text.append(table(section, metric, variants)));
    }
    Files.writeString(folder.resolve("report.md"), text);
    var figures =
        results.keys().stream()
            .map(
                key ->
                    Map.of("of", key, "median", results.median(key), "rounds", results.rounds(key)))
            .toList();
    new ObjectMapper()
        .writeValue(
            folder.resolve("results.json").toFile(),
            Map.of("conditions", conditions, "figures", figures));
    return text.toString();
  }

  /** Our servers against their rivals, in speed and in CPU time. */
  private String ratios(String section, String speed, List<Variant> variants) {
    StringBuilder rows = new StringBuilder();
    for (Variant variant : speed.endsWith("/s") ? variants : List.<Variant>of()) {
      for (String row : variant.isStock() ? List.<String>of() : results.rows(section)) {
        Ratio faster = results.ratio(new Results.Key(section, speed, row, variant), speed);
        Ratio cpu = results.ratio(new Results.Key(section, Meter.CPU, row, variant), speed);
        if (faster.logs().size() > 1) {
          rows.append("| %s | %s | %s | %s |\n".formatted(variant.label, row, faster, cpu));
        }
      }
    }
    String rival =
        variants.stream().anyMatch(Variant::hasTenants)
            ? variants.get(0).label
            : variants.contains(Variant.VERIFIED) ? "not verified" : "stock";
    return rows.isEmpty()
        ? ""
        : "\n| Ratio to %s | | %s | %s |\n| --- | --- | ---: | ---: |\n%s"
            .formatted(rival, speed, Meter.CPU, rows);
  }

  private String table(String section, String metric, List<Variant> variants) {
    StringBuilder table = new StringBuilder("\n| " + metric + " | ");
    table.append(
        variants.stream()
            .map(variant -> variant.label)
            .collect(Collectors.joining(" | ", "", " |\n")));
    table.append("| --- |").append(" ---: |".repeat(variants.size())).append("\n");
    for (String row : results.rows(section)) {
      table.append("| ").append(row).append(" |");
      variants.forEach(
          variant ->
              table
                  .append(" ")
                  .append(cell(new Results.Key(section, metric, row, variant)))
                  .append(" |"));
      table.append("\n");
    }
    return table.toString();
  }

  private String cell(Results.Key key) {
    double median = results.median(key);
    if (Double.isNaN(median)) {
      return "";
    }
    String number = String.format(Locale.ROOT, median < 100 ? "%.1f" : "%,.0f", median);
    return results.rounds(key).size() == 1
        ? number
        : number + " ±" + Math.round(100 * results.spread(key)) + "%";
  }
}
