package org.securekeeper.host.internal.verified;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.archive.Stamp;

/** One round in which the witnesses are asked to sign the checkpoint of one size. */
final class Cosigning {
  private static final long MAJORITY_NANOS = TimeUnit.MILLISECONDS.toNanos(1500);

  /** A receipt with every witness's signature stays good for more lists of witnesses. */
  private static final long OTHERS_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  final long size;
  final byte[] mandate;

  /** What each witness has answered; empty if it has declined. */
  private final Map<Integer, String> notes = new TreeMap<>();

  Cosigning(long size, byte[] mandate) {
    this.size = size;
    this.mandate = mandate;
  }

  synchronized boolean awaits(int witness) {
    return !notes.containsKey(witness);
  }

  synchronized void answered(int witness, String note) {
    notes.put(witness, note);
    notifyAll();
  }

  /**
   * Null unless a majority sign one text in time. {@code reachable} of them are likely to answer.
   */
  synchronized @Nullable Stamp await(int majority, long reachable) throws InterruptedException {
    long deadline = System.nanoTime() + MAJORITY_NANOS;
    for (long left = MAJORITY_NANOS; left > 0 && notes.size() < reachable; ) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
      left = deadline - System.nanoTime();
      if (left > OTHERS_NANOS && joined(majority) != null) {
        left = OTHERS_NANOS;
        deadline = System.nanoTime() + left;
      }
    }
    return joined(majority);
  }

  /** In a signed note, an empty line parts the text from its signatures. */
  private @Nullable Stamp joined(int majority) {
    Map<String, List<String>> signatures = new HashMap<>();
    for (String note : notes.values()) {
      String[] parts = note.split("\n\n", 2);
      if (parts.length == 2) {
        signatures.computeIfAbsent(parts[0], text -> new ArrayList<>()).add(parts[1]);
      }
    }
    for (var signed : signatures.entrySet()) {
      if (signed.getValue().size() >= majority) {
        List<String> lines = signed.getValue().stream().flatMap(String::lines).distinct().toList();
        return new Stamp(size, signed.getKey() + "\n\n" + String.join("\n", lines) + "\n");
      }
    }
    return null;
  }
}
