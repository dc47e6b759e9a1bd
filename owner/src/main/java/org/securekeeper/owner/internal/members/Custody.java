package org.securekeeper.owner.internal.members;

import com.fasterxml.jackson.core.JacksonException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import org.bouncycastle.crypto.threshold.ShamirSecretSplitter;
import org.bouncycastle.crypto.threshold.ShamirSplitSecret;
import org.bouncycastle.crypto.threshold.ShamirSplitSecretShare;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.crypto.Mailbox;
import org.securekeeper.owner.internal.files.Json;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * What secrets.json holds in a shared folder: the secrets under a random key, and each member's
 * share of that key under the member's own.
 *
 * @param charter the hash of the charter that chose these members
 */
public record Custody(String charter, byte[] secrets, List<Part> shares) {
  public static final String KIND = "custody";

  private static final String PURPOSE = "SecureKeeper v1 custody";

  /**
   * One member's share, encrypted. Its place in the list, from 1, is its x in Shamir's scheme.
   *
   * @param check a hash of it, by which a wrong share is named before it can spoil the key
   */
  public record Part(String member, byte[] check, byte[] box) {}

  /** One member's share, in clear. It is only ever in memory. */
  public record Share(String member, byte[] value) {}

  /** Under a new key, so that no share of an earlier split is of any use with these. */
  public static Custody split(Secrets secrets, Council council, String charter)
      throws IOException, GeneralSecurityException {
    byte[] key = Crypto.random(Format.KEY_SIZE);
    ShamirSplitSecretShare[] shares =
        ShamirSecretSplitter.getInstance(
                ShamirSecretSplitter.Algorithm.AES, key.length, new SecureRandom())
            .resplit(key, council.threshold(), council.members().size())
            .getSecretShares();
    List<Part> parts = new ArrayList<>();
    for (Card member : council.members()) {
      byte[] value = shares[parts.size()].getEncoded();
      parts.add(
          new Part(
              member.name(),
              checkOf(value, charter),
              Mailbox.seal(member.mailbox(), boxPurpose(charter), value)));
    }
    byte[] clear = Json.MAPPER.writeValueAsBytes(secrets);
    return new Custody(charter, Crypto.cipherOnce(Cipher.ENCRYPT_MODE, key, PURPOSE, clear), parts);
  }

  /**
   * A box that is copied into another deployment's folder, or under another charter, stays shut.
   */
  private static String boxPurpose(String charter) {
    return "SecureKeeper v1 share " + charter;
  }

  private static byte[] checkOf(byte[] value, String charter) {
    return Crypto.derive(value, new byte[0], "SecureKeeper v1 check " + charter, Format.HASH_SIZE);
  }

  /** Decrypts the share of {@code member}. */
  public Share shareOf(Keyholder member) throws IOException, GeneralSecurityException {
    int place = placeOf(member.name());
    Optional<Share> share =
        place < 0
            ? Optional.empty()
            : member
                .decrypt(boxPurpose(charter), shares.get(place).box)
                .map(value -> new Share(member.name(), value));
    return share
        .filter(this::fits)
        .orElseThrow(
            () ->
                new BadInputException(
                    "The key in " + member.folder() + " opens no share of these secrets."));
  }

  /** Whether it is the very share that its member was given in this split. */
  public boolean fits(Share share) {
    int place = placeOf(share.member);
    return place >= 0
        && MessageDigest.isEqual(shares.get(place).check, checkOf(share.value, charter));
  }

  private int placeOf(String member) {
    return shares.stream().map(Part::member).toList().indexOf(member);
  }

  /** With too few shares, the key comes out wrong and opens nothing. */
  public Secrets open(Collection<Share> given) throws IOException, GeneralSecurityException {
    Map<Integer, ShamirSplitSecretShare> points = new TreeMap<>();
    for (Share share : given) {
      if (!fits(share)) {
        throw new BadInputException("The share of " + share.member + " is wrong.");
      }
      int x = placeOf(share.member) + 1;
      points.put(x, new ShamirSplitSecretShare(share.value, x));
    }
    byte[] key =
        points.isEmpty()
            ? new byte[Format.KEY_SIZE]
            : ShamirSplitSecret.getInstance(
                    ShamirSecretSplitter.Algorithm.AES,
                    points.values().toArray(ShamirSplitSecretShare[]::new))
                .getSecret();
    byte[] clear = new byte[0];
    try {
      clear = Crypto.cipherOnce(Cipher.DECRYPT_MODE, key, PURPOSE, secrets);
      return Json.MAPPER.readValue(clear, Secrets.class);
    } catch (AEADBadTagException e) {
      throw new BadInputException("These shares are too few to open the secrets.", e);
    } catch (JacksonException e) {
      throw Json.damaged("secrets.json", e);
    } finally {
      Arrays.fill(key, (byte) 0);
      Arrays.fill(clear, (byte) 0);
    }
  }
}
