package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.concurrent.Callable;
import org.securekeeper.owner.Delivery;
import org.securekeeper.owner.OwnerFolder;
import org.securekeeper.owner.Provisioner;
import org.securekeeper.owner.State;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "rotate",
    description =
        "Make a new payload key. Every replica learns to read it, then writes switch to it.")
final class RotateCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      State state = owner.state();
      if (state.replicas.isEmpty()) {
        throw new IOException("No replica is known yet. Run 'provision HOST:PORT...' first.");
      }
      var provisioner =
          new Provisioner(Delivery.of(owner, owner.secrets(options::passphrase)), new Outcomes());
      if (state.writeKey == state.newestKey) { // otherwise it finishes the one that was begun
        state.stageNewKey();
        owner.save();
      }
      boolean complete =
          provisioner.provision(state.replicas.keySet(), false, ProvisionCommand.PATIENCE);
      return Outcomes.conclude(state, provisioner, complete);
    }
  }
}
