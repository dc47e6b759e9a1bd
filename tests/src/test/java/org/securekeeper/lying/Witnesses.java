package org.securekeeper.lying;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.securekeeper.history.internal.witness.Codes;
import org.securekeeper.history.internal.witness.Ruling;
import org.securekeeper.history.internal.witness.Ruling.Verdict;
import org.securekeeper.history.internal.witness.WitnessLink;
import org.securekeeper.history.internal.witness.WitnessStatus;
import org.securekeeper.owner.internal.witness.Witness;
import org.securekeeper.owner.internal.witness.WitnessFolder;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;

/** The owner's three real witnesses, which the host reaches without a network. */
final class Witnesses implements AutoCloseable {
  /** One witness's word that it has stored an incarnation's history up to {@code size}. */
  record Anchor(long size, byte[] mac) {
    static final Anchor NONE = new Anchor(0, new byte[16]);

    byte[] encode() {
      return ByteBuffer.allocate(24).order(LITTLE_ENDIAN).putLong(size).put(mac).array();
    }
  }

  private final List<Path> paths;
  private final List<WitnessFolder> folders = new ArrayList<>();
  private final List<Witness> witnesses = new ArrayList<>();

  Witnesses(List<Path> paths) throws IOException {
    this.paths = paths;
    for (Path path : paths) {
      folders.add(WitnessFolder.open(path));
      witnesses.add(new Witness(folders.get(folders.size() - 1)));
    }
  }

  /** What one witness says to the replica's whole history. */
  Ruling ask(int witness, Replica replica) throws IOException {
    byte[] submission = replica.submission().encode();
    WireReader answer =
        new WireReader(witnesses.get(witness).answer(WitnessLink.SUBMIT, submission));
    Verdict verdict = Codes.read(answer, Verdict.class);
    return new Ruling(verdict, WitnessStatus.read(answer), answer.sized(), answer.sized());
  }

  /** An anchor in each witness's place: {@code NONE} unless it is among those asked, and agrees. */
  List<Anchor> anchor(Replica replica, int... asked) throws IOException {
    List<Anchor> anchors = new ArrayList<>(Collections.nCopies(witnesses.size(), Anchor.NONE));
    for (int witness : asked) {
      Ruling ruling = ask(witness, replica);
      if (ruling.verdict() == Verdict.ANCHORED) {
        anchors.set(witness, new Anchor(replica.size(), ruling.anchor()));
      }
    }
    return anchors;
  }

  /** The checkpoint of that size, with the signatures of those asked that will sign it. */
  String cosign(long size, byte[] mandate, int... asked) {
    Set<String> lines = new LinkedHashSet<>();
    for (int witness : asked) {
      try {
        byte[] request = new WireWriter().u64(size).bytes(mandate).toBytes();
        lines.addAll(
            new String(witnesses.get(witness).answer(WitnessLink.COSIGN, request), UTF_8)
                .lines()
                .toList());
      } catch (IOException declined) {
        // The note then lacks its line.
      }
    }
    return String.join("\n", lines) + "\n";
  }

  byte[] backUp(int witness) throws IOException {
    return Files.readAllBytes(paths.get(witness).resolve("state"));
  }

  /** Starts a witness again from a copy of its state, which the manual forbids. */
  void restore(int witness, byte[] backup) throws IOException {
    folders.get(witness).close();
    Files.write(paths.get(witness).resolve("state"), backup);
    folders.set(witness, WitnessFolder.open(paths.get(witness)));
    witnesses.set(witness, new Witness(folders.get(witness)));
  }

  @Override
  public void close() throws IOException {
    for (WitnessFolder folder : folders) {
      folder.close();
    }
  }
}
