package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.List;
import org.apache.zookeeper.common.PathUtils;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.audit.Audit;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Option;

/** What the commands that read a replica's archive share. */
final class ArchiveOptions {
  @Option(names = "--json", description = "Print one JSON object a line.")
  boolean json;

  @Option(
      names = "--era",
      paramLabel = "N",
      description = "Read the folder of that era, which has ended.")
  @Nullable Integer era;

  /** It does not hold the owner's folder meanwhile, so that certificates go on being renewed. */
  Audit open(OwnerOptions options, SourceOptions source)
      throws IOException, GeneralSecurityException {
    OwnerState state;
    Secrets secrets;
    try (OwnerFolder owner = options.open()) {
      secrets = options.secretsUpToDate(owner);
      state = owner.state();
    }
    return new Audit(source.open(state), era == null ? state.keys().keySet() : era, state, secrets);
  }

  /** Says on the standard error whether the list is whole, and returns the exit status. */
  static int conclude(Audit audit, List<String> faults, Instant since) {
    audit
        .retainedSince()
        .filter(since::isBefore)
        .ifPresent(
            time ->
                System.err.println(
                    "What is older than " + time + " has expired, and may be gone."));
    faults.forEach(fault -> System.err.println("securekeeper: " + Terminal.printable(fault)));
    System.err.printf(
        faults.isEmpty()
            ? "The witnesses vouch for all %,d entries, and none is missing.%n"
            : "The list is not whole: it is from the %,d entries that the witnesses vouch for. Try another replica's folder.%n",
        audit.entries());
    return faults.isEmpty() ? 0 : 1;
  }

  static void requirePath(String path) throws BadInputException {
    try {
      PathUtils.validatePath(path);
    } catch (IllegalArgumentException e) {
      throw new BadInputException("ZooKeeper has no such path. " + e.getMessage() + ".", e);
    }
  }
}
