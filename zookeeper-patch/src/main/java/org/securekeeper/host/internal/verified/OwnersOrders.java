package org.securekeeper.host.internal.verified;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.messages.Request.RaiseFloor;

/** Checks an intent of the owner's, which anyone could send to a client port. */
final class OwnersOrders {
  /** What precedes a P-256 point in a SubjectPublicKeyInfo. */
  private static final String KEY_PREFIX = "3059301306072a8648ce3d020106082a8648ce3d030107034200";

  /** The threshold and the count come before an owner's point. */
  private static final int POINT_AT = 2;

  private OwnersOrders() {}

  static Intent check(int type, byte[] order, byte[] signature, Manifest manifest, Seal era)
      throws RefusedException {
    Intent intent = Intent.of(order);
    if (intent == null || intent.type() != type || !isSigned(order, signature, manifest, era)) {
      throw new RefusedException("the order is not the owner's, or is for another era");
    }
    return intent;
  }

  private static boolean isSigned(byte[] order, byte[] signature, Manifest manifest, Seal era) {
    byte[] owners = Fields.first(manifest.fields(), BundleField.OWNERS);
    byte[] key =
        new WireWriter()
            .bytes(HexFormat.of().parseHex(KEY_PREFIX))
            .bytes(Arrays.copyOfRange(owners, POINT_AT, owners.length))
            .toBytes();
    try {
      Signature verifier = Signature.getInstance("SHA256withECDSAinP1363Format");
      verifier.initVerify(KeyFactory.getInstance("EC").generatePublic(new X509EncodedKeySpec(key)));
      verifier.update(RaiseFloor.signed(era.checkpoint().head(), order));
      return verifier.verify(signature);
    } catch (GeneralSecurityException malformed) {
      return false;
    }
  }
}
