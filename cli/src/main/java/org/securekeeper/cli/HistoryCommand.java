package org.securekeeper.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.audit.Audit;
import org.securekeeper.owner.internal.audit.PathHistory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "history",
    description = "Show each value that a node has had, with its writer and its time.")
final class HistoryCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;
  @Mixin SourceOptions source;
  @Mixin ArchiveOptions output;

  @Parameters(paramLabel = "PATH")
  String path = "";

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    ArchiveOptions.requirePath(path);
    Audit audit = output.open(options, source);
    List<String> faults = new ArrayList<>(audit.faults(Instant.MAX));
    try (Listing listing =
        new Listing(
            output.json,
            "TIME                    ",
            "ZXID       ",
            "WRITER          ",
            "KEY            ",
            "STATE  ",
            "VALUE")) {
      faults.addAll(PathHistory.tell(path, audit, row -> print(row, listing)));
    }
    return ArchiveOptions.conclude(audit, faults, Instant.MIN);
  }

  private static void print(PathHistory.Row row, Listing listing) throws IOException {
    byte[] value = row.value();
    String text = value == null ? null : textOf(value);
    String base64 = value == null ? null : Base64.getEncoder().encodeToString(value);
    listing.begin(row.time(), row.confirmed(), row.zxid(), row.writer());
    listing.text("state", row.state().name().toLowerCase(Locale.ROOT));
    listing.member("value", text);
    listing.member("base64", base64);
    listing.cell(value == null ? "-" : text == null ? "base64:" + base64 : Terminal.quoted(text));
    listing.end();
  }

  /** Null unless it is UTF-8. */
  private static @Nullable String textOf(byte[] value) {
    String text = new String(value, UTF_8);
    return Arrays.equals(text.getBytes(UTF_8), value) ? text : null;
  }
}
