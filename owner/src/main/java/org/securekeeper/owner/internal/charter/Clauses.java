package org.securekeeper.owner.internal.charter;

import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * The text of one charter: named clauses, each of some lines. It never changes. A proposal is a
 * difference between two of these, so what members read and sign is the very thing that takes
 * effect.
 */
public final class Clauses {
  static final Clauses NONE = new Clauses(new EnumMap<>(Clause.class));

  /** Of one clause. No lines mean that it is absent. */
  public record Difference(String clause, List<String> was, List<String> becomes) {}

  /** By subject, in the order in which they were added. */
  private final Map<Clause, Map<String, List<String>>> byKind;

  private Clauses(Map<Clause, Map<String, List<String>>> byKind) {
    this.byKind = byKind;
  }

  Map<String, List<String>> all(Clause kind) {
    return Collections.unmodifiableMap(byKind.getOrDefault(kind, Map.of()));
  }

  /** Of a kind that a charter has once. */
  public List<String> lines(Clause kind) {
    return all(kind).getOrDefault("", List.of());
  }

  /** With these in place of all of their kind. */
  Clauses with(Clause kind, Map<String, List<String>> bySubject) {
    Map<String, List<String>> present = new LinkedHashMap<>(bySubject);
    present.values().removeIf(List::isEmpty);
    Map<Clause, Map<String, List<String>>> next = new EnumMap<>(byKind);
    next.put(kind, present);
    return new Clauses(next);
  }

  public Clauses with(Clause kind, List<String> lines) {
    return with(kind, Map.of("", lines));
  }

  Clauses with(Clause kind, String subject, List<String> lines) {
    Map<String, List<String>> next = new LinkedHashMap<>(all(kind));
    next.put(subject, lines);
    return with(kind, next);
  }

  public List<Difference> differencesTo(Clauses next) {
    List<Difference> found = new ArrayList<>();
    for (Clause kind : Clause.values()) {
      Set<String> subjects = new LinkedHashSet<>(all(kind).keySet());
      subjects.addAll(next.all(kind).keySet());
      for (String subject : subjects) {
        List<String> was = all(kind).getOrDefault(subject, List.of());
        List<String> becomes = next.all(kind).getOrDefault(subject, List.of());
        if (!was.equals(becomes)) {
          found.add(new Difference(kind.nameWith(subject), was, becomes));
        }
      }
    }
    return found;
  }

  /** A failure's text goes on from the name of the proposal. */
  Clauses after(List<Difference> differences) throws BadInputException {
    Map<Clause, Map<String, List<String>>> touched = new EnumMap<>(Clause.class);
    Set<String> names = new HashSet<>();
    for (Difference one : differences) {
      Clause kind = Clause.of(one.clause);
      String subject = kind.subjectOf(one.clause);
      if (!names.add(one.clause) || !one.was.equals(all(kind).getOrDefault(subject, List.of()))) {
        throw new BadInputException(
            "it misquotes a clause of the kind " + kind + ", or changes one twice");
      }
      touched
          .computeIfAbsent(kind, same -> new LinkedHashMap<>(all(kind)))
          .put(subject, one.becomes);
    }
    Clauses next = this;
    for (var kind : touched.entrySet()) {
      next = next.with(kind.getKey(), kind.getValue());
    }
    return next;
  }

  static String encode(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  static byte[] decode(String line) {
    return Base64.getDecoder().decode(line);
  }
}
