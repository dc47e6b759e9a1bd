package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.SafeFiles;
import org.securekeeper.offline.Database;
import org.securekeeper.owner.TextFiles;
import picocli.CommandLine.Option;

/** The data folder that an offline command reads, and never changes. */
final class SourceOptions {
  @Option(
      names = "--from",
      required = true,
      paramLabel = "DATADIR",
      description = "The folder that has version-2.")
  Path folder;

  @Option(
      names = "--from-log",
      paramLabel = "DIR",
      description = "Its dataLogDir, if that is another folder.")
  @Nullable Path logFolder;

  Database load() throws IOException {
    if (logFolder != null && !Files.isDirectory(logFolder)) {
      throw new IOException("There is no folder " + logFolder + ".");
    }
    System.err.println("loading " + Main.printable(folder.toString()));
    return Database.load(folder, logFolder == null ? folder : logFolder);
  }

  void requireUsableTarget(Path target) throws IOException {
    SafeFiles.requireEmpty(target);
    for (Path source : logFolder == null ? List.of(folder) : List.of(folder, logFolder)) {
      if (target.toAbsolutePath().normalize().startsWith(source.toAbsolutePath().normalize())) {
        throw new IOException(target + " lies inside the source. Name a folder outside it.");
      }
    }
  }

  /** The highest epoch that this replica has promised to follow, or 0. */
  long epoch() throws IOException {
    return Math.max(0, number("version-2/acceptedEpoch"));
  }

  /** -1 if there is no such file. The folder is a host's, whose link could name any of ours. */
  long number(String name) throws IOException {
    Path file = folder.resolve(name);
    if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      return -1;
    }
    String text =
        Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS) ? TextFiles.read(file).strip() : "";
    if (!text.matches("\\d{1,10}")) {
      throw new IOException(file + " must be a plain file that holds a number.");
    }
    return Long.parseLong(text);
  }
}
