package org.securekeeper.owner.internal.folder;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.state.Inheritance;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * The owner's folder that takes over from a leaked one.
 *
 * @param toHardware whether it must give keys to SGX hardware alone
 */
public record Heir(Inheritance inheritance, Path folder, boolean toHardware) {
  /**
   * Makes it whole or not at all. It gets a new client CA if the old folder held the key of one.
   *
   * @param sharing null for one owner
   * @return its secrets
   */
  public Secrets create(@Nullable String passphrase, OwnerFolder.@Nullable Sharing sharing)
      throws IOException, GeneralSecurityException {
    boolean caLeaked = inheritance.leakedAnyCa();
    List<X509Certificate> cas = caLeaked ? List.of() : Certificates.decode(inheritance.soundCas());
    boolean insecure = inheritance.old().charter().insecurePlatform() && !toHardware;
    var options = new OwnerFolder.Options(passphrase, insecure, Set.of(), cas, null, sharing);
    List<Secrets> own = new ArrayList<>();
    OwnerFolder.create(
        folder,
        options,
        (made, secrets) -> {
          own.add(secrets);
          return inheritance.passTo(made, caLeaked);
        });
    return own.get(0);
  }

  /** The state that {@code own}, which may be one that init has made, must have for the data. */
  public OwnerState inherit(OwnerState own) throws IOException, GeneralSecurityException {
    if (Arrays.equals(own.deployment(), inheritance.old().deployment())) {
      throw new BadInputException(folder + " is a copy of the same folder, with the same secrets.");
    }
    if (inheritance.trustsLeakedCa(own)) {
      throw new BadInputException(folder + " trusts the client CA whose key the old folder holds.");
    }
    if (toHardware && own.charter().insecurePlatform()) {
      throw new BadInputException(folder + " was made with --insecure-platform.");
    }
    if (own.replicas().serial() > 0 || own.journal().isBehind()) {
      throw new BadInputException(folder + " has provisioned replicas already. Name a new folder.");
    }
    return inheritance.passTo(own, false);
  }
}
