package org.securekeeper.bench;

import java.util.List;
import java.util.Locale;

/** One section as an SVG of bars: medians, with a whisker from the lowest round to the highest. */
record Chart(Results results, String section, String metric, List<Variant> variants) {
  private static final List<String> COLOURS =
      List.of(
          "#bbbbbb", "#e69f00", "#d55e00", "#0072b2", "#cc79a7", "#56b4e9", "#009e73", "#333333",
          "#f0e442", "#999933", "#882255", "#44aa99", "#8c564b", "#bcbd22", "#117733", "#332288",
          "#aa4499");
  private static final int WIDTH = 900;
  private static final int HEIGHT = 400;
  private static final int LEFT = 70;
  private static final int TOP = 70;
  private static final int BOTTOM = 345;

  String svg() {
    List<String> rows = results.rows(section);
    double highest =
        results.keys().stream()
            .filter(key -> key.section().equals(section) && key.metric().equals(metric))
            .flatMap(key -> results.rounds(key).stream())
            .reduce(1.0, Math::max);
    double step = Math.pow(10, Math.floor(Math.log10(highest)));
    step /= highest / step < 3 ? 2 : 1;
    double scale = (BOTTOM - TOP) / (Math.ceil(highest / step) * step);
    StringBuilder svg = new StringBuilder();
    add(
        svg,
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' font-size='11'>",
        WIDTH,
        HEIGHT);
    add(
        svg,
        "<rect width='100%%' height='100%%' fill='white'/><text x='%d' y='24' font-size='15'>%s: %s</text>",
        LEFT,
        section,
        metric);
    for (int i = 0; i * step < highest + step; i++) {
      double y = BOTTOM - i * step * scale;
      add(
          svg,
          "<path d='M%d %.0fH%d' stroke='#eee'/><text x='%d' y='%.0f' text-anchor='end'>%,.0f</text>",
          LEFT,
          y,
          WIDTH - 10,
          LEFT - 6,
          y + 4,
          i * step);
    }
    legend(svg);
    double slot = (double) (WIDTH - 10 - LEFT) / rows.size();
    for (int i = 0; i < rows.size(); i++) {
      group(svg, rows.get(i), LEFT + i * slot, slot, scale);
    }
    return svg.append("</svg>\n").toString();
  }

  private void legend(StringBuilder svg) {
    int x = LEFT;
    for (Variant variant : variants) {
      add(
          svg,
          "<rect x='%d' y='40' width='10' height='10' fill='%s'/><text x='%d' y='49'>%s</text>",
          x,
          colour(variant),
          x + 14,
          variant.label);
      x += 34 + 6 * variant.label.length();
    }
  }

  private void group(StringBuilder svg, String row, double left, double width, double scale) {
    double bar = Math.min(0.84 * width / variants.size(), 60);
    double x = left + (width - bar * variants.size()) / 2;
    for (Variant variant : variants) {
      Results.Key key = new Results.Key(section, metric, row, variant);
      var range =
          results.rounds(key).stream()
              .mapToDouble(value -> BOTTOM - value * scale)
              .summaryStatistics();
      if (range.getCount() > 0) {
        double height = Math.max(0, results.median(key) * scale);
        add(
            svg,
            "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/><path d='M%.1f %.1fV%.1f' stroke='black'/>",
            x,
            BOTTOM - height,
            bar - 1,
            height,
            colour(variant),
            x + bar / 2,
            range.getMin(),
            range.getMax());
      }
      x += bar;
    }
    int y = BOTTOM + 14;
    for (String line : row.split(width < 100 ? ",? (?=[a-z]{4})" : "\n", -1)) {
      add(svg, "<text x='%.0f' y='%d' text-anchor='middle'>%s</text>", left + width / 2, y, line);
      y += 13;
    }
  }

  @SuppressWarnings("EnumOrdinal")
  private static String colour(Variant variant) {
    return COLOURS.get(variant.ordinal());
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static void add(StringBuilder svg, String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
