package org.securekeeper.host;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Images;

/** The replica's sealed keys on disk. */
@Deprecated
public final class KeyFolder {
  final org.securekeeper.host.internal.provisioning.KeyFolder target;

  public KeyFolder(Path folder, Images images) throws IOException {
    target = new org.securekeeper.host.internal.provisioning.KeyFolder(folder, images);
  }

  public Path sealedFile() {
    return target.sealedFile();
  }

  /** A copy on the Java heap, where every heap dump will have it. Hardware ignores it. */
  public byte[] machineKey() {
    var key = target.machineKey();
    return key == null ? new byte[Enclaves.MACHINE_KEY_SIZE] : key.copyToHeap();
  }

  public Optional<SealedKeys> read(Enclaves enclaves) throws IOException {
    return target.read(new EnclaveFactory(enclaves)).map(SealedKeys::new);
  }

  public void write(SealedKeys keys) throws IOException {
    target.write(keys.target());
  }
}
