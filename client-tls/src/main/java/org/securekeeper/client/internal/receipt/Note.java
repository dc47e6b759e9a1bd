package org.securekeeper.client.internal.receipt;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import javax.security.auth.x500.X500Principal;

/**
 * What an entry enclave says of one request: who sent it, and what it asked for.
 *
 * @param writer the SHA-256 of the certificate's SubjectPublicKeyInfo, then its subject in DER
 */
public record Note(Kind kind, byte[] writer, List<Deed> deeds) {
  private static final int SALT_BYTES = 16;

  /** Why the request has a note. */
  public enum Kind {
    WRITE,
    READ,
    DENIED
  }

  /**
   * One operation of the request.
   *
   * @param hash the payload's SHA-256, or zeros if the operation has no payload
   * @param path as the client sent it, so without a sequence number
   */
  public record Deed(int opcode, boolean sequential, long version, byte[] hash, String path) {
    /** ZooKeeper's own name for the opcode, such as {@code setData}. */
    public String operation() {
      return Opcodes.name(opcode);
    }

    /** Whether {@link #hash} is that of a payload. An empty payload is one too. */
    public boolean hasPayload() {
      return !Arrays.equals(hash, new byte[Sha256.BYTES]);
    }
  }

  /** Reads a note. The subject is left for {@link #subject} to decode, since that is slow. */
  public static Note parse(byte[] bytes) throws MalformedException {
    Fields note = new Fields(bytes, "The note");
    note.skip(SALT_BYTES);
    Kind kind = kind(note);
    byte[] writer = note.sized().rest();
    if (writer.length < Sha256.BYTES) {
      throw note.malformed("its writer is cut short");
    }
    List<Deed> deeds = new ArrayList<>();
    Fields listed = note.sized();
    while (listed.remaining() > 0) {
      deeds.add(deed(listed));
    }
    note.expectOnlyZeros();
    return new Note(kind, writer, List.copyOf(deeds));
  }

  /**
   * The subject of the writer's certificate.
   *
   * @throws IllegalArgumentException if it is not a name in DER
   */
  public X500Principal subject() {
    return new X500Principal(Arrays.copyOfRange(writer, Sha256.BYTES, writer.length));
  }

  /** The writer's public key, as {@code sha256:} and its hash in hex. */
  public String key() {
    return "sha256:" + HexFormat.of().formatHex(writer, 0, Sha256.BYTES);
  }

  private static Kind kind(Fields note) throws MalformedException {
    int number = note.bigEndianInt();
    return switch (number) {
      case 1 -> Kind.WRITE;
      case 2 -> Kind.READ;
      case 3 -> Kind.DENIED;
      default -> throw note.malformed("its kind is " + number);
    };
  }

  private static Deed deed(Fields deeds) throws MalformedException {
    int opcode = deeds.littleEndianInt();
    int sequential = deeds.littleEndianInt();
    if (sequential != 0 && sequential != 1) {
      throw deeds.malformed("an operation is neither sequential nor plain");
    }
    long version = deeds.littleEndianLong();
    byte[] hash = deeds.take(Sha256.BYTES);
    String path = new String(deeds.sized().rest(), UTF_8);
    return new Deed(opcode, sequential == 1, version, hash, path);
  }
}
