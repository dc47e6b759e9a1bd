package org.securekeeper.owner.internal.charter;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.owner.internal.files.Signed;
import org.securekeeper.owner.internal.members.Card;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * The revocations of a shared folder. Any one member can add to them. Each is a file that its hash
 * names, so git can merge them.
 *
 * @param byId those that count
 * @param ids of every whole file, even of one whose signer has since left
 * @param flaws a sentence for each file that does not count, and says something that no other does
 */
public record SignedRevocations(Map<String, Entry> byId, Set<String> ids, List<String> flaws) {
  public static final SignedRevocations NONE = new SignedRevocations(Map.of(), Set.of(), List.of());

  private static final String KIND = "revocation";
  private static final String FOLDER = "revocations";

  /** What is signed. {@code ofCa} is whether one of the keys is a CA's. */
  public record Revocation(List<Clients.Client> clients, boolean ofCa, String time) {}

  /** One that {@code key} has signed. */
  public record Entry(String signer, PublicKey key, Revocation revocation) {}

  public static void add(
      Path owner, List<Clients.Client> clients, boolean ofCa, Signed.Signer signer)
      throws IOException, GeneralSecurityException {
    String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    Signed signed = signer.sign(KIND, new Revocation(clients, ofCa, now));
    Documents.write(owner.resolve(FOLDER).resolve(idOf(signed) + ".json"), signed);
  }

  private static String idOf(Signed signed) {
    return Sha256.hex(Documents.compact(signed)).substring(0, Proposal.ID_DIGITS);
  }

  /**
   * Reads the folder again, and verifies what this list lacks. A bad file stops nothing, or it
   * could keep the good ones from the replicas.
   */
  SignedRevocations reread(CharterChain chain) throws IOException {
    Map<String, Entry> counted = new TreeMap<>();
    Map<Path, Signed> foreign = new TreeMap<>();
    Set<String> whole = new TreeSet<>();
    List<String> found = new ArrayList<>();
    for (Path file : Documents.in(chain.owner().resolve(FOLDER), "[^.].*")) {
      try {
        Signed signed = Signed.read(file);
        String id = idOf(signed);
        if (!file.endsWith(id + ".json")) {
          throw new DamagedFileException(file + " has been edited.");
        }
        whole.add(id);
        verified(file, signed, byId.get(id), chain)
            .ifPresentOrElse(one -> counted.put(id, one), () -> foreign.put(file, signed));
      } catch (DamagedFileException e) {
        found.add("A revocation does not count. " + e.getMessage());
      }
    }
    Set<Clients.Client> covered =
        Set.copyOf(new SignedRevocations(counted, whole, found).clients());
    foreign.forEach((file, signed) -> flawOf(file, signed, covered).ifPresent(found::add));
    return new SignedRevocations(counted, whole, found);
  }

  /** Empty unless the deployment or a present member has signed it. */
  private static Optional<Entry> verified(
      Path file, Signed signed, @Nullable Entry known, CharterChain chain)
      throws DamagedFileException {
    PublicKey key =
        signed.signer().equals(Signed.DEPLOYMENT)
            ? chain.deploymentKey()
            : chain.council().member(signed.signer()).map(Card::key).orElse(null);
    if (known != null && known.key.equals(key)) {
      return Optional.of(known);
    }
    if (key == null || !signed.isBy(key, KIND, chain.deployment())) {
      return Optional.empty();
    }
    Revocation revocation = signed.content(file, Revocation.class);
    if (!revocation.clients.stream().allMatch(SignedRevocations::isWellFormed)) {
      throw new DamagedFileException(file + " is malformed.");
    }
    return Optional.of(new Entry(signed.signer(), key, revocation));
  }

  private static boolean isWellFormed(Clients.Client one) {
    return one.revoked()
        && one.keyHash().matches("[0-9a-f]{64}")
        && one.expires() >= 0
        && one.expires() <= Instant.MAX.getEpochSecond();
  }

  /** When members change, the deployment signs all revocations so far. Theirs are then no news. */
  private static Optional<String> flawOf(Path file, Signed signed, Set<Clients.Client> covered) {
    try {
      return covered.containsAll(signed.content(file, Revocation.class).clients)
          ? Optional.empty()
          : Optional.of("A revocation does not count. No present member has signed " + file + ".");
    } catch (DamagedFileException e) {
      return Optional.of("A revocation does not count. " + e.getMessage());
    }
  }

  public List<Clients.Client> clients() {
    return byId.values().stream()
        .flatMap(one -> one.revocation.clients.stream())
        .distinct()
        .toList();
  }

  public boolean revokesCas() {
    return byId.values().stream().anyMatch(one -> one.revocation.ofCa);
  }
}
