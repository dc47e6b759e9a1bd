package org.securekeeper.host.internal.verified;

import java.io.IOException;
import org.securekeeper.history.internal.ledger.Ledger;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.jni.Enclave;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.EnclaveKind;

/** Makes counter enclaves that serve as ledgers, and keeps each on the bundle in force. */
final class LedgerEnclaves implements Ledger.Source {
  private final EnclaveFactory enclaves;
  private volatile byte[] sealed;

  LedgerEnclaves(EnclaveFactory enclaves, byte[] sealed) {
    this.enclaves = enclaves;
    this.sealed = sealed;
  }

  void load(byte[] newer) {
    sealed = newer;
  }

  @Override
  public Ledger make() throws IOException {
    return new InEnclave();
  }

  private final class InEnclave implements Ledger {
    private byte[] loaded = sealed;
    private final Enclave enclave = enclaves.loaded(EnclaveKind.COUNTER, loaded);

    InEnclave() throws IOException {}

    @Override
    @SuppressWarnings("ReferenceEquality") // each bundle is one array
    public byte[] call(int frameType, byte[] body) throws IOException {
      byte[] latest = sealed;
      if (latest != loaded) {
        enclave.call(FrameType.LOAD, latest);
        loaded = latest;
      }
      return enclave.call(frameType, body);
    }

    @Override
    public void close() {
      enclave.close();
    }
  }
}
