package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Set;
import java.util.concurrent.Callable;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.provisioning.Delivery;
import org.securekeeper.owner.internal.provisioning.Overrides;
import org.securekeeper.owner.internal.provisioning.Provisioner;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "rotate",
    description =
        "Make a new payload key. Every replica learns to read it, then writes switch to it.")
final class RotateCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;
  @Mixin ClockOption clock;

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.openCurrent()) {
      if (owner.state().replicas().addresses().isEmpty()) {
        throw new BadInputException("No replica is known yet. Run 'provision HOST:PORT...' first.");
      }
      Delivery delivery =
          Delivery.of(owner, options.secrets(owner)).with(new Overrides(clock.ignored, Set.of()));
      boolean complete =
          new Provisioner(delivery, new Outcomes()).rotate(ProvisionCommand.PATIENCE);
      return Outcomes.conclude(owner.state(), complete);
    }
  }
}
