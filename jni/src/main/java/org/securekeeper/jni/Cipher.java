package org.securekeeper.jni;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The enclaves' cipher and policy code with keys in this process's memory: for the owner's machine
 * alone, and for one thread.
 */
public final class Cipher implements AutoCloseable {
  private final long handle;

  /** {@code fields} are those of a bundle that hold its keys. */
  public Cipher(Images images, byte[] fields) throws IOException {
    load(images);
    handle = open(fields);
  }

  private static void load(Images images) throws IOException {
    Bridge.loadLibrary(images.folder().resolve("libsecurekeeper-cipher.so"));
  }

  /**
   * Reads a certificate in DER as an enclave would.
   *
   * @throws Refusal if an enclave could not
   */
  public static void requireReadable(Images images, byte[] certificate) throws IOException {
    load(images);
    parse(certificate);
  }

  public String encryptPath(String path) throws Refusal {
    return new String(path(handle, true, path.getBytes(UTF_8), false), UTF_8);
  }

  /** A pending last name, as a sequential create has in logs, comes back as its prefix. */
  public String decryptPath(String stored, boolean pending) throws Refusal {
    return new String(path(handle, false, stored.getBytes(UTF_8), pending), UTF_8);
  }

  public byte @Nullable [] payload(boolean encrypt, String plainPath, byte @Nullable [] data)
      throws Refusal {
    return payload(handle, encrypt, plainPath.getBytes(UTF_8), data);
  }

  /** Decrypts the note of an intent, which says who asked for what. */
  public byte[] openNote(byte[] sealed) throws Refusal {
    return note(handle, sealed);
  }

  public String id(boolean encrypt, String id) throws Refusal {
    return new String(id(handle, encrypt, id.getBytes(UTF_8)), UTF_8);
  }

  /** What a request asks for. {@code rights} are the bits of enclaves/common/policy/policy.h. */
  public record Demand(
      String path, boolean sequential, int rights, int size, boolean blind, boolean ephemeral) {}

  /** The verdict of sk_policy_decide for a client with this certificate, in DER. */
  public int decide(byte[] certificate, Demand demand) throws Refusal {
    return decide(
        handle,
        certificate,
        demand.path().getBytes(UTF_8),
        demand.sequential(),
        demand.rights(),
        demand.size(),
        demand.blind(),
        demand.ephemeral());
  }

  @Override
  public void close() {
    close(handle);
  }

  private static native int decide(
      long handle,
      byte[] certificate,
      byte[] path,
      boolean sequential,
      int rights,
      int size,
      boolean blind,
      boolean ephemeral)
      throws Refusal;

  private static native void parse(byte[] certificate) throws Refusal;

  private static native long open(byte[] fields) throws Refusal;

  private static native void close(long handle);

  private static native byte[] path(long handle, boolean encrypt, byte[] path, boolean sequential)
      throws Refusal;

  private static native byte @Nullable [] payload(
      long handle, boolean encrypt, byte[] plainPath, byte @Nullable [] data) throws Refusal;

  private static native byte[] note(long handle, byte[] sealed) throws Refusal;

  private static native byte[] id(long handle, boolean encrypt, byte[] id) throws Refusal;
}
