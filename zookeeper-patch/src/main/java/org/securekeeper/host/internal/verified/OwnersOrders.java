package org.securekeeper.host.internal.verified;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.IntentType;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.messages.Request.Forget;
import org.securekeeper.protocol.internal.messages.Request.RaiseFloor;

/** Checks and commits the owner's intents, which anyone could send to a client port. */
public final class OwnersOrders {
  private static final int COMMIT_SECONDS = 5;

  /** What precedes a P-256 point in a SubjectPublicKeyInfo. */
  private static final String KEY_PREFIX = "3059301306072a8648ce3d020106082a8648ce3d030107034200";

  /** The threshold and the count come before an owner's point. */
  private static final int POINT_AT = 2;

  private final VerifiedHistory history;

  public OwnersOrders(VerifiedHistory history) {
    this.history = history;
  }

  /** Starts to commit the owner's intent. The witnesses will show whether that has worked. */
  public void raiseFloor(RaiseFloor order) throws IOException {
    Intent intent = check(IntentType.FLOOR, order.intent(), order.signature());
    Errand errand =
        new Errand(
            null,
            intent,
            0,
            (error, voucher) -> history.witnesses().want(voucher == null ? 0 : voucher.from()));
    // Anyone may repeat an order that they have overheard.
    long reached =
        history.witnesses().heard().stream()
            .filter(one -> one != null && one.status().checkpoint().floor() >= intent.level())
            .count();
    if (reached < history.witnesses().roster().majority() && !history.submit(errand)) {
      throw new RefusedException("it does not serve writes");
    }
  }

  /** Commits the owner's intent, as often as it takes. Anyone may repeat one that they overhear. */
  public void forget(Forget order) throws IOException {
    Intent intent = check(IntentType.FORGET, order.intent(), order.signature());
    if (history.tree() == null || history.checkpoint().zxid() < intent.cited()) {
      throw new RefusedException("it has not caught up");
    }
    while (!history.books().kept().hasFollowed(intent)) {
      history.witnesses().want(commit(intent));
    }
  }

  /** Returns its point. */
  private long commit(Intent intent) throws RefusedException {
    CompletableFuture<Long> point = new CompletableFuture<>();
    Errand errand =
        new Errand(
            null,
            intent,
            0,
            (error, voucher) -> point.complete(voucher == null ? 0 : voucher.from()));
    long reached =
        history.fault().isEmpty() && history.submit(errand)
            ? point.completeOnTimeout(0L, COMMIT_SECONDS, TimeUnit.SECONDS).join()
            : 0;
    if (reached == 0) {
      throw new RefusedException("it does not serve writes");
    }
    return reached;
  }

  private Intent check(int type, byte[] order, byte[] signature) throws RefusedException {
    Intent intent = Intent.of(order);
    if (intent == null || intent.type() != type || !isSigned(order, signature)) {
      throw new RefusedException("the order is not the owner's, or is for another era");
    }
    return intent;
  }

  private boolean isSigned(byte[] order, byte[] signature) {
    byte[] owners = Fields.first(history.manifest().fields(), BundleField.OWNERS);
    byte[] key =
        new WireWriter()
            .bytes(HexFormat.of().parseHex(KEY_PREFIX))
            .bytes(Arrays.copyOfRange(owners, POINT_AT, owners.length))
            .toBytes();
    try {
      Signature verifier = Signature.getInstance("SHA256withECDSAinP1363Format");
      verifier.initVerify(KeyFactory.getInstance("EC").generatePublic(new X509EncodedKeySpec(key)));
      verifier.update(RaiseFloor.signed(history.era().checkpoint().head(), order));
      return verifier.verify(signature);
    } catch (GeneralSecurityException malformed) {
      return false;
    }
  }
}
