package org.securekeeper.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.Revealer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "reveal",
    description = "Copy logs or other text to the output, with paths in plaintext.")
final class RevealCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;

  @Parameters(paramLabel = "FILE", description = "By default, the standard input.")
  List<Path> files = new ArrayList<>();

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    Revealer revealer;
    try (OwnerFolder owner = options.open()) { // not held while a log is followed
      revealer = Revealer.of(owner.state(), options.secrets(owner));
    }
    if (files.isEmpty()) {
      copy(revealer, System.in);
    }
    for (Path file : files) {
      try (InputStream input = Files.newInputStream(file)) {
        copy(revealer, input);
      }
    }
    return 0;
  }

  /** The text comes from a host, so its control characters do not reach the terminal. */
  private static void copy(Revealer revealer, InputStream input) throws IOException {
    BufferedReader lines = new BufferedReader(new InputStreamReader(input, UTF_8));
    for (String line = lines.readLine();
        line != null && !System.out.checkError();
        line = lines.readLine()) {
      System.out.println(revealer.reveal(line).replaceAll("[\\p{Cc}&&[^\t]]", "?"));
    }
  }
}
