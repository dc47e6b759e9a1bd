package org.securekeeper.owner.internal.members;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.owner.internal.files.Json;

/**
 * How far somebody has seen a shared folder come. A member keeps it outside the folder, where
 * whoever rolls the folder back cannot reach it.
 *
 * @param charter the hash of the charter with that number
 * @param revocations the ids of the revocations
 */
public record Seen(int format, int number, String charter, List<String> revocations) {
  private static final String FOLDER = "seen";

  public Seen(int number, String charter, Collection<String> revocations) {
    this(Json.FORMAT, number, charter, revocations.stream().sorted().toList());
  }

  public static Path fileOf(Keyholder member, String deployment) {
    return member.folder().resolve(FOLDER).resolve(deployment + ".json");
  }

  /** Whether that member has used a folder of any deployment. */
  public static boolean anyBy(Keyholder member) throws IOException {
    return !Documents.in(member.folder().resolve(FOLDER), "[0-9a-f]{64}\\.json").isEmpty();
  }

  /** Empty if that member has never used a folder of this deployment. */
  public static Optional<Seen> by(Keyholder member, String deployment) throws IOException {
    Path file = fileOf(member, deployment);
    return Files.exists(file) ? Optional.of(Documents.read(file, Seen.class)) : Optional.empty();
  }

  public void keepFor(Keyholder member, String deployment) throws IOException {
    if (!by(member, deployment).equals(Optional.of(this))) {
      Documents.write(fileOf(member, deployment), this);
    }
  }
}
