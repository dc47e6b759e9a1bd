package org.securekeeper.owner.internal.meeting;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.securekeeper.owner.internal.charter.CharterChain;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.crypto.Mailbox;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.owner.internal.files.Json;
import org.securekeeper.owner.internal.files.Signed;
import org.securekeeper.owner.internal.members.Card;
import org.securekeeper.owner.internal.members.Custody;
import org.securekeeper.owner.internal.members.Keyholder;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * One member's request for the shares of absent ones, to run one command. They encrypt their shares
 * to a key that was made for it. That key stays in the asker's own folder, and is deleted once the
 * command has succeeded, so the files in the repository are then of no use to anybody.
 *
 * @param folder where it and the released shares are, within the owner's folder
 */
public record ShareRequest(Path folder, String asker, Terms terms) {
  private static final Duration LIFETIME = Duration.ofDays(1);
  private static final String KIND = "request";
  private static final String FOLDER = "requests";
  private static final String FILE = "request.json";
  private static final String SHARE = "share-of-";
  private static final String COMMAND = "SecureKeeper v1 command";
  private static final String KEY_FILE = "[0-9a-f]+\\.json";
  private static final int ID_DIGITS = 32;

  /**
   * What the asker signs.
   *
   * @param split the hash of the charter whose shares are wanted
   * @param command encrypted to each member, since it may name a node
   * @param key to encrypt them to
   */
  public record Terms(String split, Map<String, byte[]> command, long expires, byte[] key) {
    String id() {
      return Sha256.hex(Documents.compact(this)).substring(0, ID_DIGITS);
    }
  }

  /** A release, encrypted. */
  private record Box(int format, byte[] box) {}

  /** The request's private key, encrypted to its asker. */
  private record OwnKey(int format, long expires, byte[] box) {}

  static ShareRequest create(Governance governance, Keyholder asker, String command, Instant now)
      throws IOException, GeneralSecurityException {
    CharterChain chain = governance.chain();
    byte[] key = Mailbox.newKey();
    Map<String, byte[]> boxes = new LinkedHashMap<>();
    for (Card member : governance.council().members()) {
      boxes.put(member.name(), Mailbox.seal(member.mailbox(), COMMAND, command.getBytes(UTF_8)));
    }
    Terms terms =
        new Terms(
            chain.split(), boxes, now.plus(LIFETIME).getEpochSecond(), Mailbox.publicHalf(key));
    var request =
        new ShareRequest(chain.owner().resolve(FOLDER).resolve(terms.id()), asker.name(), terms);
    Documents.write(
        request.keyFile(asker),
        new OwnKey(
            Json.FORMAT,
            terms.expires,
            Mailbox.seal(asker.card().mailbox(), request.purpose("key"), key)));
    Documents.write(
        request.folder.resolve(FILE), asker.signerFor(chain.deployment()).sign(KIND, terms));
    return request;
  }

  /** By its id as a user gave it. Refuses one that no member has signed, or that is out of date. */
  public static ShareRequest read(Governance governance, String typed, Instant now)
      throws IOException {
    String id = typed.strip().toLowerCase(Locale.ROOT);
    Path folder =
        governance.chain().owner().resolve(FOLDER).resolve(id.matches("[0-9a-f]+") ? id : "none");
    if (!Files.exists(folder.resolve(FILE))) {
      throw new BadInputException(
          "There is no request " + typed + ". It may have been used already.");
    }
    ShareRequest request = verified(governance, folder);
    if (!request.isCurrent(governance, now)) {
      throw new BadInputException(
          "Request "
              + id
              + " has expired, or the members have changed since. It must be made again.");
    }
    return request;
  }

  private static ShareRequest verified(Governance governance, Path folder) throws IOException {
    Path file = folder.resolve(FILE);
    Signed signed = Signed.read(file);
    Card asker = governance.council().member(signed.signer()).orElse(null);
    Terms terms = signed.content(file, Terms.class);
    if (asker == null
        || !signed.isBy(asker.key(), KIND, governance.chain().deployment())
        || !folder.endsWith(terms.id())) {
      throw new DamagedFileException(
          file + " has been edited, or no present member has signed it.");
    }
    return new ShareRequest(folder, asker.name(), terms);
  }

  private boolean isCurrent(Governance governance, Instant now) {
    return terms.split.equals(governance.chain().split())
        && now.getEpochSecond() < terms.expires
        && terms.expires < now.plus(LIFETIME.multipliedBy(2)).getEpochSecond();
  }

  /**
   * The one that {@code asker} has made for that command, if any. It removes the asker's outdated
   * ones.
   */
  static Optional<ShareRequest> find(
      Governance governance, Keyholder asker, String command, Instant now)
      throws IOException, GeneralSecurityException {
    for (Path key : Documents.in(keysOf(asker), KEY_FILE)) {
      Path folder =
          governance
              .chain()
              .owner()
              .resolve(FOLDER)
              .resolve(key.getFileName().toString().replace(".json", ""));
      if (Files.exists(folder.resolve(FILE))) {
        ShareRequest request = verified(governance, folder);
        if (!request.isCurrent(governance, now)) {
          request.spend(asker);
        } else if (request.commandFor(asker).equals(command)) {
          return Optional.of(request);
        }
      }
    }
    return Optional.empty();
  }

  /** Whatever has become of their requests, since the repository's history keeps the shares. */
  static void dropExpiredKeys(Keyholder own, Instant now) throws IOException {
    for (Path file : Documents.in(keysOf(own), KEY_FILE)) {
      if (Documents.read(file, OwnKey.class).expires <= now.getEpochSecond()) {
        Files.delete(file);
      }
    }
  }

  /** Those that a member could answer now. */
  public static List<ShareRequest> allOpen(Governance governance, Instant now) throws IOException {
    List<ShareRequest> all = new ArrayList<>();
    for (Path folder : Documents.in(governance.chain().owner().resolve(FOLDER), "[0-9a-f]+")) {
      try {
        all.add(read(governance, folder.getFileName().toString(), now));
      } catch (BadInputException | DamagedFileException noneToAnswer) {
        // Asking for it by its id says why.
      }
    }
    return all;
  }

  public String id() {
    return terms.id();
  }

  /** What the asker says that the shares are for. */
  public String commandFor(Keyholder member) throws IOException, GeneralSecurityException {
    return member
        .decrypt(COMMAND, terms.command.getOrDefault(member.name(), new byte[0]))
        .map(text -> new String(text, UTF_8))
        .orElseThrow(
            () ->
                new DamagedFileException(
                    "Request %s does not tell %s what it is for.".formatted(id(), member.name())));
  }

  /** Writes that member's share, for this request alone. */
  public void answer(Release release) throws IOException, GeneralSecurityException {
    String member = release.share().member();
    byte[] box = Mailbox.seal(terms.key, purpose("of " + member), Documents.compact(release));
    Documents.write(folder.resolve(SHARE + member + ".json"), new Box(Json.FORMAT, box));
  }

  /** The shares that have come. {@code flaws} gets a sentence for each file that is no good. */
  List<Custody.Share> collect(Governance governance, Keyholder own, List<String> flaws)
      throws IOException, GeneralSecurityException {
    byte[] key =
        own.decrypt(purpose("key"), Documents.read(keyFile(own), OwnKey.class).box)
            .orElseThrow(
                () ->
                    new DamagedFileException(
                        keyFile(own) + " is damaged. Delete it, and ask again."));
    List<Custody.Share> shares = new ArrayList<>();
    for (Path file : Documents.in(folder, SHARE + Card.NAME + "\\.json")) {
      String member = file.getFileName().toString().replaceFirst(SHARE + "(.*)\\.json", "$1");
      try {
        byte[] clear =
            Mailbox.open(key, purpose("of " + member), Documents.read(file, Box.class).box)
                .orElseThrow(
                    () ->
                        new DamagedFileException(
                            "It is damaged, or was released to another request."));
        shares.add(Documents.parse(clear, file, Release.class).acceptedBy(governance));
      } catch (DamagedFileException | RefusedException e) {
        flaws.add(file + " does not count. " + e.getMessage());
      }
    }
    return shares;
  }

  /** The key goes first, since that is what ends the shares' use. */
  void spend(Keyholder own) throws IOException {
    Files.deleteIfExists(keyFile(own));
    if (Files.isWritable(folder)) {
      SafeFiles.deleteTree(folder);
    }
  }

  private String purpose(String what) {
    return "SecureKeeper v1 request " + id() + " " + what;
  }

  private static Path keysOf(Keyholder own) {
    return own.folder().resolve(FOLDER);
  }

  private Path keyFile(Keyholder own) {
    return keysOf(own).resolve(id() + ".json");
  }
}
