package org.securekeeper.tenants;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Machines;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.Tenant;

/** Runs the provider's walk-through, and then a tenant's on the ensemble that this has left. */
class TenantManualsTest {
  @TempDir Path folder;

  private static String follow(Machines machines, String page) throws Exception {
    machines.output.setLength(0);
    for (Machines.Block block : Machines.blocksOf(page)) {
      for (int machine : Machines.named(block.where())) {
        machines.run(machine, block.script());
      }
    }
    return machines.output.toString();
  }

  @Test
  void everyCommandWorks() throws Exception {
    try (Machines machines = new Machines(folder, Product.DIST.resolve("bin"))) {
      Files.writeString(machines.shared().resolve("red.id"), Tenant.init(folder, "red", 0));
      assertThat(follow(machines, "docs/hosting.md"))
          .containsSubsequence(
              "Added red", "has no keys", "500000", "1G", "1 tenant", "Removed red");
      assertThat(follow(machines, "docs/tenant.md"))
          .containsSubsequence("Added blue", "\nhunter2\n", "Loaded 1 node", "\nhunter2\n")
          .containsPattern("CN=billing .* create +ok +/password");
    }
  }
}
