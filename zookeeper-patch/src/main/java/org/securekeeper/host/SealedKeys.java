package org.securekeeper.host;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.securekeeper.jni.Enclave;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Frame;
import org.securekeeper.jni.Images;
import org.securekeeper.jni.Images.Kind;

/**
 * The file in which the host keeps what the enclaves sealed. Both kinds' bundles are in one file,
 * so that they change together. The manifest is the entry enclave's, and is public.
 */
public record SealedKeys(byte[] manifest, byte[] entry, byte[] counter) {
  private static final byte[] MAGIC = "SKSEALED".getBytes(US_ASCII);
  private static final int VERSION = 1;
  private static final int HEADER_SIZE = 12;
  private static final int CHECKSUM_SIZE = 32;

  public byte[] encode() {
    byte[] body = Wire.join(List.of(manifest, entry, counter));
    ByteBuffer file = ByteBuffer.allocate(HEADER_SIZE + body.length + CHECKSUM_SIZE);
    file.put(MAGIC).putInt(VERSION).put(body);
    return file.put(Images.sha256(Arrays.copyOf(file.array(), file.position()))).array();
  }

  /** The checksum protects nothing. It tells a damaged file from one that is another machine's. */
  public static SealedKeys decode(byte[] file) throws IOException {
    int end = file.length - CHECKSUM_SIZE;
    if (end < HEADER_SIZE
        || !Arrays.equals(file, 0, MAGIC.length, MAGIC, 0, MAGIC.length)
        || !Arrays.equals(
            Images.sha256(Arrays.copyOf(file, end)), Arrays.copyOfRange(file, end, file.length))) {
      throw new IOException("the file is damaged");
    }
    int version = ByteBuffer.wrap(file).getInt(MAGIC.length);
    if (version != VERSION) {
      throw new IOException("the file has format " + version + ", which needs a newer release");
    }
    List<byte[]> values = Wire.split(Arrays.copyOfRange(file, HEADER_SIZE, end));
    if (values.size() != 3) {
      throw new IOException("the file is damaged");
    }
    return new SealedKeys(values.get(0), values.get(1), values.get(2));
  }

  public byte[] of(Kind kind) {
    return kind == Kind.ENTRY ? entry : counter;
  }

  public Manifest facts() {
    return new Manifest(manifest);
  }

  /** A new enclave that has unsealed {@code sealed}. */
  static Enclave start(Enclaves enclaves, Kind kind, byte[] sealed) throws IOException {
    Enclave enclave = enclaves.create(kind);
    try {
      enclave.call(Frame.LOAD, sealed);
      return enclave;
    } catch (IOException e) {
      enclave.close();
      throw e;
    }
  }
}
