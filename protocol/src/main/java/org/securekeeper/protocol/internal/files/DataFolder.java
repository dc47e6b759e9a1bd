package org.securekeeper.protocol.internal.files;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.ForeignDataException;

/** The mark that says whose ciphertext a dataDir or dataLogDir holds, and in which format. */
public final class DataFolder {
  /** The file which says that a folder's only snapshot needs no log. */
  public static final String COMPLETE = "securekeeper.complete";

  private static final String MARK = "securekeeper.format";
  private static final Pattern CONTENT =
      Pattern.compile(
          "format=1\\s+deployment=([0-9a-f]{64})\\s+keys=(\\d{1,9})\\s*"
              + "(?:base=([0-9a-f]{32})\\s+zxid=([0-9a-f]{1,16})\\s+time=(\\d{1,18})\\s*)?");
  private static final String SHARED = "format=2\nshared=true\n";
  private static final int MARK_SIZE_MAX = 4096;

  private DataFolder() {}

  public static boolean isMarked(Path folder) {
    return Files.exists(folder.resolve(MARK));
  }

  /**
   * Whose the folder is; nobody's if it has no data yet.
   *
   * @throws IOException if it holds data that this release cannot serve
   */
  public static Optional<Ownership> ownership(Path folder) throws IOException {
    if (!isMarked(folder)) {
      if (!files(folder, "(log|snapshot)").isEmpty()) {
        throw new ForeignDataException(
            folder
                + " holds the data of plain ZooKeeper. Convert it with securekeeper import, or use an empty folder.");
      }
      return Optional.empty();
    }
    Matcher mark = readMark(folder);
    return Optional.of(new Ownership(mark.group(1), Integer.parseInt(mark.group(2))));
  }

  /** Whether it is of a shared ensemble, and so of no one deployment. */
  public static boolean isShared(Path folder) throws IOException {
    return textOfMark(folder).replaceAll("\\s+", "\n").strip().equals(SHARED.strip());
  }

  /** Refuses a folder that has data, unless that is a shared ensemble's. */
  public static void requireSharedOrEmpty(Path folder) throws IOException {
    if (!isShared(folder) && (isMarked(folder) || !files(folder, "(log|snapshot)").isEmpty())) {
      throw new ForeignDataException(
          folder
              + " holds the data of a single ensemble. Start a shared one on empty folders, and bring this in with 'securekeeper tenant load'.");
    }
  }

  /** Marks a folder without data as a shared ensemble's. */
  public static void claimShared(Path folder) throws IOException {
    requireSharedOrEmpty(folder);
    if (!isMarked(folder)) {
      Files.createDirectories(folder);
      SafeFiles.write(folder.resolve(MARK), SHARED.getBytes(US_ASCII));
    }
  }

  /** Where a shared ensemble's dataDir or keyDir has a folder for each tenant that needs one. */
  public static Path tenantsIn(Path folder) {
    return folder.resolve("tenants");
  }

  private static String textOfMark(Path folder) throws IOException {
    Path file = folder.resolve(MARK);
    boolean small = Files.isRegularFile(file) && Files.size(file) <= MARK_SIZE_MAX;
    return small ? new String(Files.readAllBytes(file), US_ASCII) : "";
  }

  private static Matcher readMark(Path folder) throws IOException {
    if (isShared(folder)) {
      throw new ForeignDataException(
          folder
              + " holds the data of a shared ensemble. Its replicas need securekeeper.shared=true, and 'securekeeper tenant save' takes one tenant's out.");
    }
    Path file = folder.resolve(MARK);
    Matcher content = CONTENT.matcher(textOfMark(folder));
    if (!content.matches()) {
      throw new DamagedFileException(
          file + " is damaged, or has a format that needs a newer release.");
    }
    return content;
  }

  /** Present while the folder lacks its tail. It is part of the mark, so no copy can lose it. */
  public static Optional<Base> base(Path folder) throws IOException {
    Matcher mark = isMarked(folder) ? readMark(folder) : null;
    return mark == null || mark.group(3) == null
        ? Optional.empty()
        : Optional.of(
            new Base(
                mark.group(3),
                Long.parseUnsignedLong(mark.group(4), 16),
                Long.parseLong(mark.group(5))));
  }

  public static Base requireBase(Path folder) throws IOException {
    return base(folder)
        .orElseThrow(
            () ->
                new BadInputException(
                    folder + " is not a base. Name what securekeeper import --as-base wrote."));
  }

  private static void requireNoBase(Path folder) throws IOException {
    if (base(folder).isPresent()) {
      throw new BadInputException(
          folder + " is the base of a migration. It is of no use until a replica has its tail.");
    }
  }

  /** Whose the folder is, which must be a SecureKeeper data folder or a backup. */
  public static Ownership requireEncrypted(Path folder) throws IOException {
    if (!isMarked(folder)) {
      throw new ForeignDataException(folder + " is not a SecureKeeper data folder or backup.");
    }
    requireNoBase(folder);
    return ownership(folder).orElseThrow();
  }

  /** Marks a folder without data as the owner's, and refuses any other's, and a base. */
  public static void claim(Path folder, Ownership owner) throws IOException {
    requireNoBase(folder);
    Ownership found = ownership(folder).orElse(null);
    if (found == null) {
      Files.createDirectories(folder);
      writeMark(folder, owner, "");
    } else if (!found.equals(owner)) {
      throw foreign(folder, found, owner);
    }
  }

  /** Makes a folder that has been claimed a base. */
  public static void markBase(Path folder, Base base) throws IOException {
    String lines =
        "base=" + base.id() + "\nzxid=" + Long.toHexString(base.zxid()) + "\ntime=" + base.time();
    writeMark(folder, ownership(folder).orElseThrow(), lines + "\n");
  }

  /** Makes a base an ordinary data folder. */
  public static void unmarkBase(Path folder) throws IOException {
    writeMark(folder, ownership(folder).orElseThrow(), "");
  }

  private static void writeMark(Path folder, Ownership owner, String more) throws IOException {
    String mark = "format=1\ndeployment=" + owner.deployment() + "\nkeys=" + owner.keySet() + "\n";
    SafeFiles.write(folder.resolve(MARK), (mark + more).getBytes(US_ASCII));
  }

  /** Has the replica start as one that last followed a leader in {@code epoch}. */
  public static void writeEpochs(Path dataDir, long epoch) throws IOException {
    for (String name : List.of("acceptedEpoch", "currentEpoch")) {
      SafeFiles.write(
          dataDir.resolve("version-2").resolve(name), String.valueOf(epoch).getBytes(US_ASCII));
    }
  }

  public static void writeMyId(Path dataDir, long id) throws IOException {
    SafeFiles.write(dataDir.resolve("myid"), (id + "\n").getBytes(US_ASCII));
  }

  public static ForeignDataException foreign(Path folder, Ownership found, Object expected) {
    return new ForeignDataException(
        "%s holds the data of %s, not of %s.".formatted(folder, found, expected));
  }

  /** ZooKeeper's files of the kinds that a pattern names, such as "log". */
  public static List<Path> files(Path folder, String kinds) throws IOException {
    Path versioned = folder.resolve("version-2");
    try (Stream<Path> files =
        Files.isDirectory(versioned) ? Files.list(versioned) : Stream.empty()) {
      return files
          .filter(file -> String.valueOf(file.getFileName()).matches(kinds + "\\..*"))
          .toList();
    }
  }
}
