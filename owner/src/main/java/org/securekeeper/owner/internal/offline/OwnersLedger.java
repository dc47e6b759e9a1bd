package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Ledger;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.jni.Refusal;
import org.securekeeper.jni.internal.LedgerCode;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.ThisBuild;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.provisioning.KeyFields;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.Format;

/** A ledger on the owner's machine, for the era that starts with {@code head}. */
final class OwnersLedger implements Ledger {
  private final LedgerCode code;
  private final byte[] head;

  OwnersLedger(OwnerState state, Secrets secrets, int keySet, byte[] head) throws IOException {
    this.head = head;
    byte[] fields = new KeyFields(state, secrets).ofLedger(keySet, head).toBytes();
    code = new LedgerCode(ThisBuild.images(), fields);
  }

  /** For an era that is yet to begin, under the newest keys. */
  static OwnersLedger ofNewEra(OwnerState state, Secrets secrets) throws IOException {
    return new OwnersLedger(state, secrets, state.keys().keySet(), Crypto.random(Format.HASH_SIZE));
  }

  /** Lets the era begin from the records so far. */
  Seal seal(int floor, long zxid) throws Refusal {
    Checkpoint first = Checkpoint.first(floor, zxid, head);
    return new Seal(first, code.seal(first.encode()));
  }

  @Override
  public byte[] call(int frameType, byte[] body) throws Refusal {
    return code.call(frameType, body);
  }

  @Override
  public void close() {
    code.close();
  }
}
