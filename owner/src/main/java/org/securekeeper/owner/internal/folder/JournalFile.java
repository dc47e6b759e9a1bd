package org.securekeeper.owner.internal.folder;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import org.securekeeper.owner.internal.state.Journal;

/**
 * The members of journal.json, format 1. They are not in owner.json, because release 1 refuses that
 * file if it has a member that it does not know.
 */
final class JournalFile {
  public int format = Json.FORMAT;

  @JsonSetter(nulls = Nulls.FAIL)
  public Set<String> revisions = Set.of();

  @JsonSetter(nulls = Nulls.FAIL)
  public Map<String, String> machines = Map.of();

  public long serial;
  public long certificatesUntil;
  public boolean newDeployment;
  public int expiredClients;

  @JsonSetter(nulls = Nulls.FAIL)
  public byte[] ahead = new byte[0];

  /** A failure names {@code file}. */
  static Journal decode(byte[] json, Object file) throws IOException {
    JournalFile stored = Json.parse(json, file, JournalFile.class);
    return new Journal(
        stored.revisions,
        stored.machines,
        stored.serial,
        stored.certificatesUntil,
        stored.newDeployment,
        stored.expiredClients,
        stored.ahead);
  }

  static byte[] encode(Journal journal) throws IOException {
    JournalFile stored = new JournalFile();
    stored.revisions = journal.revisions();
    stored.machines = journal.machines();
    stored.serial = journal.serial();
    stored.certificatesUntil = journal.certificatesUntil();
    stored.newDeployment = journal.newDeployment();
    stored.expiredClients = journal.expiredClients();
    stored.ahead = journal.ahead();
    return Json.MAPPER.writeValueAsBytes(stored);
  }
}
