package org.securekeeper.protocol.internal;

import java.io.ByteArrayInputStream;
import java.math.BigInteger;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * The public part of a bundle. The owner may have it from a hostile host, so whatever is missing or
 * damaged reads as zero.
 */
public record Manifest(byte[] fields) {
  public Ownership ownership() {
    return new Ownership(
        Sha256.hex(Fields.first(fields, BundleField.OWNERS)),
        (int) number(Fields.first(fields, BundleField.KEY_SET), Integer.BYTES));
  }

  public long serial() {
    return number(Fields.first(fields, BundleField.SERIAL), Long.BYTES);
  }

  /** When the owner made the bundle, in seconds since 1970. */
  public long time() {
    return number(Fields.first(fields, BundleField.TIME), Long.BYTES);
  }

  /** The state of each payload key, by its id: read, write, retired or unknown. */
  public Map<Integer, String> keyStates() {
    Map<Integer, String> states = new TreeMap<>();
    for (byte[] value : Fields.all(fields, BundleField.KEY_STATE.code())) {
      if (value.length == Long.BYTES) {
        long idAndState = number(value, Long.BYTES);
        states.put((int) (idAndState >>> Integer.SIZE), stateName((int) idAndState));
      }
    }
    return states;
  }

  public int newestKey() {
    return keyStates().keySet().stream().reduce(0, Math::max);
  }

  public int writeKey() {
    return keyStates().entrySet().stream()
        .filter(key -> key.getValue().equals(stateName(KeyState.WRITE.code())))
        .map(Map.Entry::getKey)
        .reduce(0, Math::max);
  }

  /** The hashes of the revoked clients' keys, in hex. */
  public List<String> revokedKeys() {
    return Fields.all(fields, BundleField.REVOKED.code()).stream()
        .filter(hash -> hash.length == Format.HASH_SIZE)
        .map(HexFormat.of()::formatHex)
        .toList();
  }

  /** For each of the {@link #revokedKeys} that will lapse, its last second, counted from 1970. */
  public Map<String, Long> revokedUntil() {
    Map<String, Long> until = new HashMap<>();
    byte[] key = new byte[0];
    try {
      for (WireReader reader = new WireReader(fields); reader.hasMore(); ) {
        int tag = reader.u32();
        byte[] value = reader.sized();
        if (tag == BundleField.REVOKED_UNTIL.code() && key.length == Format.HASH_SIZE) {
          until.put(HexFormat.of().formatHex(key), new WireReader(value).u64());
        }
        key = (tag & ~Format.MUST_UNDERSTAND) == BundleField.REVOKED.code() ? value : new byte[0];
      }
      return until;
    } catch (MalformedMessageException damage) {
      return until;
    }
  }

  public Instant certificateExpiry() {
    try {
      var der = new ByteArrayInputStream(Fields.first(fields, BundleField.CERTIFICATE));
      return ((X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(der))
          .getNotAfter()
          .toInstant();
    } catch (CertificateException none) {
      return Instant.EPOCH;
    }
  }

  private static long number(byte[] value, int size) {
    return value.length == size ? new BigInteger(value).longValue() : 0;
  }

  private static String stateName(int code) {
    return Arrays.stream(KeyState.values())
        .filter(state -> state.code() == code)
        .map(state -> state.name().toLowerCase(Locale.ROOT))
        .findFirst()
        .orElse("unknown");
  }
}
