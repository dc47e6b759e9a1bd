package org.securekeeper.owner.internal.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.charter.CharterChain;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.owner.internal.files.Json;
import org.securekeeper.owner.internal.files.Signed;
import org.securekeeper.owner.internal.state.Decisions;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * What each copy of a shared folder has sent to the replicas. A copy writes only its own record, so
 * git never has to merge one. The deployment's key signs it, so no member alone can write one.
 */
final class Records {
  static final String FOLDER = "records";

  /** Names this copy's record. Git ignores it, so that each clone gets its own. */
  static final String COPY_ID = "copy-id";

  private static final String KIND = "record";
  private static final String ID = "[0-9a-f]{16}";

  private record Content(JsonNode journal, JsonNode state) {}

  private final Path owner;

  /** Of this copy's record as it was last read or written; null if there is none. */
  private @Nullable String written;

  Records(Path owner) {
    this.owner = owner;
  }

  /** All of them joined, under what the members have decided since. */
  OwnerState read(CharterChain chain, Decisions decisions) throws IOException {
    String own = ownId().orElse("") + ".json";
    List<Path> files = new ArrayList<>(Documents.in(owner.resolve(FOLDER), ID + "\\.json"));
    files.sort(Comparator.comparing(file -> !file.endsWith(own)));
    OwnerState joined = null;
    for (Path file : files) {
      Signed signed = Signed.read(file);
      if (!signed.isBy(chain.deploymentKey(), KIND, chain.deployment())) {
        throw new DamagedFileException(file + " has been edited, or is of another deployment.");
      }
      Content content = signed.content(file, Content.class);
      written = file.endsWith(own) ? hashOf(content) : written;
      OwnerState one =
          StateFile.decode(
              Documents.compact(content.state),
              file,
              JournalFile.decode(Documents.compact(content.journal), file));
      joined =
          joined == null ? decisions.imposedOn(one, file) : decisions.joining(joined, one, file);
    }
    if (joined == null) {
      throw new DamagedFileException(
          owner.resolve(FOLDER) + " has no record. Restore it from another copy.");
    }
    return joined;
  }

  /** Writes nothing if the record says the same already. */
  void write(OwnerState state, Signed.Signer deployment)
      throws IOException, GeneralSecurityException {
    Content content =
        new Content(
            Json.MAPPER.readTree(JournalFile.encode(state.journal())),
            Json.MAPPER.readTree(StateFile.encode(state)));
    String hash = hashOf(content);
    if (!hash.equals(written)) {
      String id = ownId().orElse(null);
      if (id == null) {
        id = HexFormat.of().formatHex(Crypto.random(8));
        SafeFiles.write(owner.resolve(COPY_ID), (id + "\n").getBytes(UTF_8));
      }
      Documents.write(owner.resolve(FOLDER).resolve(id + ".json"), deployment.sign(KIND, content));
      written = hash;
    }
  }

  private static String hashOf(Content content) {
    return Sha256.hex(Documents.compact(content));
  }

  private Optional<String> ownId() throws IOException {
    Path file = owner.resolve(COPY_ID);
    return Files.exists(file)
        ? Optional.of(new String(Documents.bytesOf(file), UTF_8).strip())
            .filter(id -> id.matches(ID))
        : Optional.empty();
  }
}
