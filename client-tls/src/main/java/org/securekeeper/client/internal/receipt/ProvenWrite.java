package org.securekeeper.client.internal.receipt;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SignatureException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import javax.security.auth.x500.X500Principal;

/**
 * The write that a valid receipt proves. The signatures cover the root, the root covers the entry,
 * and the entry covers the note. Each is read only after the link to it has been checked.
 *
 * @param paths the path of each deed's node, with its sequence number if it has one
 */
public record ProvenWrite(
    Cosigned checkpoint, long zxid, X500Principal subject, Note note, List<String> paths) {
  public static final int MAX_RECEIPT_BYTES = 64 * SavedText.MIB;

  /** Verifies a receipt. A failure's message names the cause. */
  public static ProvenWrite of(byte[] receipt, WitnessPolicy policy)
      throws GeneralSecurityException {
    try {
      SavedText.checkSize(receipt.length, MAX_RECEIPT_BYTES, "a receipt");
      TlogProof proof = TlogProof.parse(SavedText.decode(receipt));
      Fields extra = new Fields(proof.extra(), "The receipt's extra line");
      checkVersion(extra);
      Cosigned checkpoint = policy.open(proof.checkpoint());
      Entry entry = includedEntry(extra, proof, checkpoint);
      Note note = committedNote(extra.rest(), entry);
      return new ProvenWrite(checkpoint, entry.zxid(), subject(note), note, paths(note, entry));
    } catch (MalformedException e) {
      throw new SignatureException(e.getMessage(), e);
    }
  }

  private static void checkVersion(Fields extra) throws MalformedException {
    String magic = new String(extra.take(4), ISO_8859_1);
    if (!magic.matches("SKR[0-9]")) {
      throw new MalformedException("This proof is not a receipt of SecureKeeper.");
    }
    if (!magic.equals("SKR1")) {
      throw new MalformedException(
          "The receipt has version " + magic.charAt(3) + ", which needs a newer release.");
    }
  }

  private static Entry includedEntry(Fields extra, TlogProof proof, Cosigned checkpoint)
      throws MalformedException, SignatureException {
    byte[] previousHead = extra.take(Sha256.BYTES);
    byte[] entry = extra.sized().rest();
    byte[] record =
        ByteBuffer.allocate(2 * Sha256.BYTES).put(previousHead).put(Sha256.of(entry)).array();
    if (!Inclusion.holds(
        record, proof.index(), proof.hashes(), checkpoint.size(), checkpoint.root())) {
      throw new SignatureException("The proof does not lead from the entry to the signed root.");
    }
    return Entry.parse(entry);
  }

  private static Note committedNote(byte[] bytes, Entry entry)
      throws MalformedException, SignatureException {
    if (!Arrays.equals(Sha256.of(bytes), entry.commitment())) {
      throw new SignatureException("The note is not the one that the entry commits to.");
    }
    Note note = Note.parse(bytes);
    if (note.kind() != Note.Kind.WRITE) {
      String kind = note.kind() == Note.Kind.READ ? "a read" : "a denied request";
      throw new SignatureException("The entry records " + kind + ", not a write.");
    }
    if (entry.error() != 0) {
      throw new SignatureException("The entry records a write that failed.");
    }
    return note;
  }

  private static X500Principal subject(Note note) throws MalformedException {
    try {
      return note.subject();
    } catch (IllegalArgumentException e) {
      throw new MalformedException("The writer's subject is not an X.500 name.");
    }
  }

  private static List<String> paths(Note note, Entry entry) throws MalformedException {
    if (note.deeds().stream().filter(Note.Deed::sequential).count()
        != entry.sequenceNumbers().size()) {
      throw new MalformedException("The entry does not have one number for each sequential node.");
    }
    Iterator<Integer> numbers = entry.sequenceNumbers().iterator();
    List<String> paths = new ArrayList<>();
    for (Note.Deed deed : note.deeds()) {
      String suffix = deed.sequential() ? String.format(Locale.ROOT, "%010d", numbers.next()) : "";
      paths.add(deed.path() + suffix);
    }
    return paths;
  }
}
