package org.securekeeper.host;

import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.securekeeper.jni.Images;

/** What the public part of a bundle says. Whatever is missing or damaged reads as zero. */
public record Manifest(byte[] fields) {
  private static final List<String> KEY_STATES = List.of("unknown", "read", "write", "retired");

  private byte[] field(int tag) {
    return Fields.find(fields, tag).orElse(new byte[0]);
  }

  public Ownership ownership() {
    byte[] keySet = field(Fields.KEY_SET);
    return new Ownership(
        HexFormat.of().formatHex(Images.sha256(field(Fields.OWNERS))),
        keySet.length == Integer.BYTES ? ByteBuffer.wrap(keySet).getInt() : 0);
  }

  public long serial() {
    byte[] serial = field(Fields.SERIAL);
    return serial.length == Long.BYTES ? ByteBuffer.wrap(serial).getLong() : 0;
  }

  /** Of each payload key, by its id. */
  public Map<Integer, String> keyStates() {
    Map<Integer, String> states = new TreeMap<>();
    for (byte[] state : Fields.all(fields, Fields.KEY_STATE)) {
      if (state.length == 8) {
        int code = ByteBuffer.wrap(state).getInt(4);
        states.put(
            ByteBuffer.wrap(state).getInt(), KEY_STATES.get(code > 0 && code < 4 ? code : 0));
      }
    }
    return states;
  }

  public Instant certificateExpiry() {
    try {
      var der = new ByteArrayInputStream(field(Fields.CERTIFICATE));
      return ((X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(der))
          .getNotAfter()
          .toInstant();
    } catch (CertificateException none) {
      return Instant.EPOCH;
    }
  }
}
