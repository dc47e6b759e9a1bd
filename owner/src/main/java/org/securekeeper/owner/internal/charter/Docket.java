package org.securekeeper.owner.internal.charter;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/** The proposals in a shared folder that are no charter. */
public record Docket(CharterChain chain) {

  /**
   * One of them.
   *
   * @param motion null if it can never be applied
   * @param problem why not
   */
  public record Item(String id, @Nullable Motion motion, String problem) {}

  public List<Item> items() throws IOException {
    Set<String> applied =
        chain.entries().stream()
            .map(one -> one.hash().substring(0, Proposal.ID_DIGITS))
            .collect(Collectors.toSet());
    List<Item> items = new ArrayList<>();
    for (Path folder : Documents.in(chain.owner().resolve(Proposal.FOLDER), Proposal.ID)) {
      String id = folder.getFileName().toString();
      if (!applied.contains(id) && Files.exists(folder.resolve(Proposal.FILE))) {
        try {
          items.add(new Item(id, Motion.read(chain, folder), ""));
        } catch (BadInputException | DamagedFileException e) {
          items.add(new Item(id, null, String.valueOf(e.getMessage())));
        }
      }
    }
    return items;
  }

  /** Those that can still be applied, now or with more approvals. */
  public List<Motion> open() throws IOException {
    return items().stream()
        .flatMap(item -> Stream.ofNullable(item.motion))
        .filter(motion -> !motion.isWithdrawn())
        .toList();
  }

  /** By its id as a user gave it. */
  public Motion motion(String typed) throws IOException {
    return Motion.read(chain, folderOf(typed));
  }

  /** The same, even if it is outdated or has been applied. */
  public Proposal proposal(String typed) throws IOException {
    return Proposal.read(folderOf(typed));
  }

  /** No shorter form is taken, since two proposals with the same first digits are easy to make. */
  private Path folderOf(String typed) throws BadInputException {
    String id = typed.strip().toLowerCase(Locale.ROOT);
    if (!id.matches(Proposal.ID) || !Files.exists(Proposal.folderOf(chain.owner(), id))) {
      throw new BadInputException(
          "There is no proposal " + typed + ". Give the whole id, as 'proposal list' prints it.");
    }
    return Proposal.folderOf(chain.owner(), id);
  }

  /** The charter that all of {@code motions} together lead to. */
  public Clauses combining(List<Motion> motions) throws BadInputException {
    Map<String, Clauses.Difference> all = new LinkedHashMap<>();
    for (Motion motion : motions) {
      for (Clauses.Difference change : motion.proposal().changes()) {
        if (!all.computeIfAbsent(change.clause(), same -> change).equals(change)) {
          throw new BadInputException(
              "These proposals change " + change.clause() + " in different ways.");
        }
      }
    }
    return chain.clauses().after(List.copyOf(all.values()));
  }

  /** Writes the proposal that leads to {@code next}, unless an open one does. */
  public Motion propose(Clauses next, String proposer) throws IOException {
    Proposal draft = chain.draft(chain.deployment(), Proposal.Kind.PROPOSAL, proposer, next);
    for (Motion known : open()) {
      if (known.proposal().changes().equals(draft.changes())) {
        return known;
      }
    }
    chain.tryOut(draft).requireSound(true);
    Path folder = Proposal.folderOf(chain.owner(), draft.id());
    Documents.write(folder.resolve(Proposal.FILE), draft);
    return Motion.read(chain, folder);
  }
}
