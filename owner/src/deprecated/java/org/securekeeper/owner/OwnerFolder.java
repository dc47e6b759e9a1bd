package org.securekeeper.owner;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.StateStore;

/** An open owner's folder. */
@Deprecated
public final class OwnerFolder implements AutoCloseable {
  /** What a new folder is made from. */
  public record Options(
      @Nullable String passphrase,
      boolean insecurePlatform,
      Set<String> measurements,
      List<X509Certificate> clientCas,
      @Nullable PrivateKey clientCaKey) {}

  private final org.securekeeper.owner.internal.folder.OwnerFolder target;
  private final State state = new State();

  /** Shows the program's unsaved changes too, and passes back what it saves. */
  final StateStore store =
      new StateStore() {
        @Override
        public OwnerState state() {
          return state.target();
        }

        @Override
        public void save(OwnerState next) throws IOException {
          state.become(next);
          OwnerFolder.this.save();
        }
      };

  private OwnerFolder(org.securekeeper.owner.internal.folder.OwnerFolder target) {
    this.target = target;
    state.become(target.state());
  }

  public static boolean exists(Path folder) {
    return org.securekeeper.owner.internal.folder.OwnerFolder.exists(folder);
  }

  public static void create(Path folder, Options options) throws IOException {
    org.securekeeper.owner.internal.folder.OwnerFolder.create(
        folder,
        new org.securekeeper.owner.internal.folder.OwnerFolder.Options(
            options.passphrase,
            options.insecurePlatform,
            options.measurements,
            options.clientCas,
            options.clientCaKey));
  }

  public static OwnerFolder open(Path folder) throws IOException {
    return new OwnerFolder(org.securekeeper.owner.internal.folder.OwnerFolder.open(folder));
  }

  public State state() {
    return state;
  }

  public Secrets secrets(Secrets.Passphrase passphrase)
      throws IOException, GeneralSecurityException {
    return target.secrets(passphrase);
  }

  public Path publishServerCa() throws IOException {
    return target.publish(state.target().serverCa());
  }

  public void save() throws IOException {
    target.save(state.target());
  }

  @Override
  public void close() throws IOException {
    target.close();
  }
}
