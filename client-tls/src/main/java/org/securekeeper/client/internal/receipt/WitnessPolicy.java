package org.securekeeper.client.internal.receipt;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.SignatureException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Whose cosignatures make a checkpoint trusted, in Sigsum's policy format with C2SP's keys.
 *
 * <p>Trust rests on the quorum alone. Lines that name a log are ignored, so a policy stays good for
 * a later era with the same witnesses. Threads may share a policy.
 */
public final class WitnessPolicy {
  private static final String WHAT = "a list of witnesses";

  private final List<WitnessKey> keys = new ArrayList<>();
  private final Quorum definitions = new Quorum();
  private String quorum = "";

  private WitnessPolicy() {}

  /** Reads a policy's file. */
  public static WitnessPolicy load(Path file) throws IOException {
    return parse(SavedText.decode(SavedText.read(file, SavedText.MIB, WHAT)));
  }

  /** Refuses a policy that needs no signature, or that would count one key twice. */
  public static WitnessPolicy parse(String text) throws IOException {
    SavedText.checkSize(text.length(), SavedText.MIB, WHAT);
    WitnessPolicy policy = new WitnessPolicy();
    Iterator<String> lines = SavedText.lines(text).iterator();
    for (int number = 1; lines.hasNext(); number++) {
      try {
        policy.add(List.of(lines.next().split("#", 2)[0].split("\\s+")));
      } catch (MalformedException e) {
        throw new MalformedException(
            "Line " + number + " of the list of witnesses: " + e.getMessage());
      }
    }
    if (policy.quorum.isEmpty()) {
      throw new MalformedException("The list of witnesses has no quorum line.");
    }
    return policy;
  }

  /**
   * Reads a checkpoint, as in c2sp.org/tlog-checkpoint. Signatures by unknown keys are ignored.
   *
   * @throws GeneralSecurityException if it is malformed, if the quorum has not cosigned it, or if
   *     any signature by a known key is bad
   */
  public Cosigned open(String signedNote) throws GeneralSecurityException {
    try {
      return open(SignedNote.parse(signedNote));
    } catch (MalformedException e) {
      throw new SignatureException(e.getMessage(), e);
    }
  }

  private Cosigned open(SignedNote note) throws GeneralSecurityException, MalformedException {
    Map<PublicKey, String> signers = new LinkedHashMap<>();
    List<Instant> times = new ArrayList<>();
    for (SignedNote.Line line : note.signatures()) {
      WitnessKey key = keys.stream().filter(k -> k.isNamedBy(line)).findFirst().orElse(null);
      if (key != null) {
        times.add(key.verify(note.text(), line.signature()));
        signers.putIfAbsent(key.key(), key.name());
      }
    }
    List<String> names = List.copyOf(signers.values());
    if (!definitions.isSatisfied(quorum, signers.keySet())) {
      throw tooFew(names);
    }
    List<String> lines = note.text().lines().toList();
    if (lines.size() < 3 || lines.contains("")) {
      throw new MalformedException("The checkpoint is not an origin, a size and a root.");
    }
    return new Cosigned(
        lines.get(0),
        Tokens.decimal(lines.get(1), "The checkpoint's size"),
        Tokens.hash(lines.get(2), "The checkpoint's root"),
        Collections.min(times),
        Collections.max(times),
        names);
  }

  private static SignatureException tooFew(List<String> signers) {
    String cause =
        signers.isEmpty()
            ? "None of the trusted witnesses has signed the checkpoint."
            : "Too few of the trusted witnesses have signed the checkpoint: only "
                + String.join(", ", signers)
                + ".";
    return new SignatureException(cause + " Is the list of witnesses this deployment's latest?");
  }

  private void add(List<String> words) throws MalformedException {
    switch (words.get(0)) {
      case "", "log" -> {}
      case "witness" -> addWitness(words);
      case "group" -> addGroup(words);
      case "quorum" -> setQuorum(words);
      default -> throw new MalformedException("Expected log, witness, group or quorum.");
    }
  }

  private void addWitness(List<String> words) throws MalformedException {
    if (words.size() != 3 && words.size() != 4) {
      throw new MalformedException("Expected: witness NAME KEY [URL].");
    }
    WitnessKey key = WitnessKey.parse(words.get(2));
    definitions.addWitness(words.get(1), key.key());
    keys.add(key);
  }

  private void addGroup(List<String> words) throws MalformedException {
    if (words.size() < 4 || !words.get(2).matches("any|all|[0-9]{1,4}")) {
      throw new MalformedException("Expected: group NAME any|all|NUMBER MEMBER...");
    }
    List<String> members = words.subList(3, words.size());
    int threshold =
        switch (words.get(2)) {
          case "any" -> 1;
          case "all" -> members.size();
          default -> Integer.parseInt(words.get(2));
        };
    definitions.addGroup(words.get(1), threshold, members);
  }

  private void setQuorum(List<String> words) throws MalformedException {
    if (words.size() != 2 || !quorum.isEmpty()) {
      throw new MalformedException("Expected, and only once: quorum NAME.");
    }
    if (words.get(1).equals("none")) {
      throw new MalformedException("The quorum needs no signature, so it would prove nothing.");
    }
    definitions.keysBehind(words.get(1));
    quorum = words.get(1);
  }
}
