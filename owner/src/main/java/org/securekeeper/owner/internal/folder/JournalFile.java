package org.securekeeper.owner.internal.folder;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.files.Json;
import org.securekeeper.owner.internal.state.CharterMark;
import org.securekeeper.owner.internal.state.Journal;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * The members of journal.json, format 1. They are not in owner.json, because release 1 refuses that
 * file if it has a member that it does not know.
 */
final class JournalFile {
  /** Of a shared folder, whose journal is in its records and deposits. */
  private static final int FORMAT_WITH_CHARTER = 2;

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

  @JsonInclude(JsonInclude.Include.NON_NULL)
  public @Nullable CharterMark charter;

  /** A failure names {@code file}. */
  static Journal decode(byte[] json, Object file) throws IOException {
    JournalFile stored = Json.parse(json, file, JournalFile.class, FORMAT_WITH_CHARTER);
    if ((stored.format == FORMAT_WITH_CHARTER) != (stored.charter != null)) {
      throw new DamagedFileException(file + " is damaged. Restore it from a backup.");
    }
    return new Journal(
        stored.revisions,
        stored.machines,
        stored.serial,
        stored.certificatesUntil,
        stored.newDeployment,
        stored.expiredClients,
        stored.ahead,
        Objects.requireNonNullElse(stored.charter, CharterMark.NONE));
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
    if (journal.charter().number() > 0) {
      stored.charter = journal.charter();
      stored.format = FORMAT_WITH_CHARTER;
    }
    return Json.MAPPER.writeValueAsBytes(stored);
  }
}
