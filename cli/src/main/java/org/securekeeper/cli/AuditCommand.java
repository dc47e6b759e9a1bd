package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Envelope;
import org.securekeeper.owner.internal.audit.Actor;
import org.securekeeper.owner.internal.audit.Audit;
import org.securekeeper.owner.internal.audit.Event;
import org.securekeeper.owner.internal.audit.When;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "audit",
    description = "Check a replica's archive against the witnesses, and list who did what.")
final class AuditCommand implements Callable<Integer> {
  private static final int CLIENTS_MAX = 10_000;

  @Mixin OwnerOptions options;
  @Mixin SourceOptions source;
  @Mixin ArchiveOptions output;

  @Option(
      names = "--path",
      paramLabel = "PATH",
      description = "Only this node, and those below it.")
  String path = "/";

  @Option(
      names = "--client",
      paramLabel = "NAME",
      description = "Only this client: its common name, its whole subject, or its key's hash.")
  @Nullable String client;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      converter = Moment.class,
      description = "Such as 2027-03-01 or 2027-03-01T12:30:00Z.")
  Instant since = Instant.MIN;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      converter = Moment.class,
      description = "Only what came before this.")
  Instant until = Instant.MAX;

  private final Map<Actor, Boolean> chosen = new HashMap<>();

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    ArchiveOptions.requirePath(path);
    if (!since.isBefore(until)) {
      throw new BadInputException("--since must lie before --until.");
    }
    Audit audit = output.open(options, source);
    try (Listing listing =
        new Listing(
            output.json,
            "TIME                    ",
            "ZXID       ",
            "CERTIFICATE     ",
            "KEY            ",
            "OPERATION   ",
            "OUTCOME",
            "PATH")) {
      audit.forEach(entry -> print(entry, listing));
    }
    return ArchiveOptions.conclude(audit, audit.faults(until), since);
  }

  private void print(Audit.Proved proved, Listing listing) throws IOException {
    for (Event event : proved.events()) {
      When when = event.liesUnder(path) && isChosen(event.actor()) ? proved.when() : null;
      if (when != null && when.mayLieIn(since, until)) {
        listing.begin(when.time(), when.confirmed(), proved.entry().zxid(), event.actor());
        listing.text("operation", event.operation());
        listing.text("outcome", event.outcome());
        listing.text("path", event.path());
        if (event.operation().equals(Event.CHARTER)) {
          String charter = event.version() + " " + HexFormat.of().formatHex(event.hash());
          listing.member("charter", charter);
          listing.cell("  (charter " + charter + ")");
        } else if (event.version() != 0 && !event.liesUnder(Envelope.RESERVED)) {
          String version = event.version() < 0 ? "list" : "0x" + Long.toHexString(event.version());
          listing.member("version", version);
          listing.cell("  (version " + version + ")");
        }
        listing.end();
      }
    }
  }

  private boolean isChosen(Actor actor) {
    if (chosen.size() == CLIENTS_MAX) {
      chosen.clear();
    }
    String name = client;
    return name == null || chosen.computeIfAbsent(actor, one -> one.isCalled(name));
  }
}
