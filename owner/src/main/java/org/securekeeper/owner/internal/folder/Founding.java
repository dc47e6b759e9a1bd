package org.securekeeper.owner.internal.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.TextFiles;
import org.securekeeper.owner.internal.charter.CharterChain;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.charter.SignedRevocations;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.owner.internal.files.Json;
import org.securekeeper.owner.internal.files.Signed;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * Makes a folder shared. Replacing secrets.json is the one step that counts: before it the folder
 * is its owner's, whatever else has been written, and after it the members'.
 */
final class Founding {
  /** All that owner.json then has. Earlier releases refuse the folder for it. */
  private record Stub(int format) {}

  private static final int FORMAT_SHARED = 4;

  static final List<String> FOLDERS =
      List.of("charter", "proposals", "records", "requests", "revocations");

  /** All else is ignored, so that no client's key or exported data is committed by mistake. */
  private static final String IGNORED =
      Stream.concat(
              Stream.of(".gitignore", SoleStore.STATE, Governance.SECRETS, "server-ca.pem"),
              FOLDERS.stream())
          .collect(Collectors.joining("\n!/", "/*\n!/", "\n.*.tmp\n"));

  private Founding() {}

  static boolean isShared(Path folder) throws IOException {
    return CharterChain.claimedIn(folder) > 0
        ? isStub(folder) || treeOf(folder.resolve(Governance.SECRETS)).has("signer")
        : Files.isDirectory(folder.resolve(Records.FOLDER)) && isStub(folder);
  }

  private static boolean isStub(Path folder) throws IOException {
    return treeOf(folder.resolve(SoleStore.STATE)).path("format").asInt() == FORMAT_SHARED;
  }

  private static JsonNode treeOf(Path file) throws IOException {
    try {
      return Files.exists(file)
          ? Json.MAPPER.readTree(Documents.bytesOf(file))
          : Json.MAPPER.missingNode();
    } catch (JacksonException e) {
      throw Json.damaged(file, e);
    }
  }

  /** {@code permit} is usually empty. */
  static void share(
      Path folder, OwnerState state, Secrets secrets, Council council, List<String> permit)
      throws IOException, GeneralSecurityException {
    council.checked();
    clear(folder);
    Signed.Signer signer =
        Governance.signerOf(HexFormat.of().formatHex(state.deployment()), secrets);
    CharterChain chain = CharterChain.found(folder, state, council, permit, signer);
    if (!state.clients().revoked().isEmpty()) {
      SignedRevocations.add(
          folder, state.clients().revoked(), state.charter().pki().revokesCas(), signer);
    }
    new Records(folder).write(state, signer);
    Path ignored = folder.resolve(".gitignore");
    String before = Files.exists(ignored) ? TextFiles.read(ignored) + "\n" : "";
    if (!before.contains(IGNORED)) {
      SafeFiles.write(ignored, (before + IGNORED).getBytes(UTF_8));
    }
    Governance.split(chain, secrets);
    finish(folder);
  }

  /** Removes what an attempt that was cut short has left, and any stray copy of the secrets. */
  private static void clear(Path folder) throws IOException {
    if (CharterChain.claimedIn(folder) > 1) {
      throw new BadInputException(
          folder
              + " has been shared before, and has since got its old owner.json and secrets.json back. Restore the newer ones.");
    }
    for (Path left :
        Documents.in(folder, String.join("|", FOLDERS) + "|\\.secrets\\.json.*\\.tmp")) {
      SafeFiles.deleteTree(left);
    }
  }

  /** What is left to do once the folder is shared. It can be repeated. */
  static void finish(Path folder) throws IOException {
    if (!isStub(folder)) {
      Documents.write(folder.resolve(SoleStore.STATE), new Stub(FORMAT_SHARED));
    }
    Files.deleteIfExists(folder.resolve(SoleStore.JOURNAL));
  }
}
