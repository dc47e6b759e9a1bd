package org.securekeeper.owner.internal.audit;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException.Code;
import org.securekeeper.client.internal.receipt.Note;
import org.securekeeper.history.internal.ledger.Entry;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.jni.Cipher;
import org.securekeeper.protocol.internal.IntentType;

/** Decrypts what an entry says. It is for one thread, and for entries that have been proved. */
final class Events {
  private static final int ACTORS_MAX = 10_000;
  private static final byte[] NO_HASH = {};

  private final Cipher cipher;
  private final Map<ByteBuffer, Actor> actors = new HashMap<>();

  Events(Cipher cipher) {
    this.cipher = cipher;
  }

  /**
   * Connecting and raising the floor are no events, but each charter that comes with a floor is.
   */
  List<Event> of(Entry entry) throws IOException {
    Intent intent = entry.intent();
    if (intent == null) {
      return unasked(entry.session() == 0 ? "deleteContainer" : "closeSession", entry.paths());
    }
    if (intent.type() == IntentType.FORGET) {
      return intent.path().isEmpty()
          ? unasked("expire", List.of("/"))
          : unasked("purge", List.of(intent.path()));
    }
    if (intent.type() == IntentType.FLOOR) {
      return intent.charters().entrySet().stream()
          .map(
              one ->
                  new Event(
                      Actor.NOBODY, Event.CHARTER, "/", one.getKey(), Event.OK, one.getValue()))
          .toList();
    }
    if (intent.hasNote()) {
      return noted(entry, intent, Note.parse(cipher.openNote(intent.note())));
    }
    return intent.isWrite() ? withoutNote(entry) : List.of();
  }

  private List<Event> unasked(String operation, List<String> stored) throws IOException {
    List<Event> events = new ArrayList<>();
    for (String path : stored) {
      events.add(
          new Event(
              Actor.NOBODY, operation, cipher.decryptPath(path, false), 0, Event.OK, NO_HASH));
    }
    return events;
  }

  /** Under a bundle from an owner's command that knew no archive, nobody noted who wrote what. */
  private static List<Event> withoutNote(Entry entry) {
    return List.of(
        new Event(Actor.NOBODY, "unknown", "/", 0, outcome(entry, entry.failing()), NO_HASH));
  }

  private List<Event> noted(Entry entry, Intent intent, Note note) {
    if (actors.size() == ACTORS_MAX) {
      actors.clear();
    }
    Actor actor = actors.computeIfAbsent(ByteBuffer.wrap(note.writer()), same -> Actor.of(note));
    Iterator<Integer> numbers = entry.numbers().iterator();
    List<Event> events = new ArrayList<>(note.deeds().size());
    for (Note.Deed deed : note.deeds()) {
      String number =
          deed.sequential() && numbers.hasNext()
              ? String.format(Locale.ROOT, "%010d", numbers.next())
              : "";
      String outcome =
          switch (note.kind()) {
            case WRITE -> outcome(entry, events.size());
            case READ ->
                entry.error() == 0 && intent.paths().isEmpty()
                    ? Event.ALLOWED
                    : outcome(entry, entry.failing());
            case DENIED -> Event.DENIED;
          };
      String path = deed.path().isEmpty() ? "/" : deed.path() + number; // as ZooKeeper reads it
      events.add(
          new Event(
              actor,
              deed.operation(),
              path,
              deed.version(),
              outcome,
              deed.hasPayload() ? deed.hash() : NO_HASH));
    }
    return events;
  }

  /** The other parts of a multi that has failed have had no effect either. */
  private static String outcome(Entry entry, int part) {
    if (entry.error() == 0) {
      return Event.OK;
    }
    int error = part == entry.failing() ? entry.error() : Code.RUNTIMEINCONSISTENCY.intValue();
    return Stream.of(Code.values())
        .filter(code -> code.intValue() == error)
        .map(Code::name)
        .findFirst()
        .orElse("error " + error);
  }
}
