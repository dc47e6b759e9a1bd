package org.securekeeper.suite;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;

/** An owner's folder on read-only media, or one that only another user may change. */
class ReadOnlyOwnerTest {
  @TempDir Path folder;

  /** Root gives up its right to ignore permissions. */
  private Product.Result run(Object... words) throws Exception {
    ProcessBuilder command = Product.command(words);
    command.command().add("--owner=" + folder.resolve("owner"));
    if (System.getProperty("user.name").equals("root")) {
      command
          .command()
          .addAll(
              0, List.of("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"));
    }
    return Product.run(command);
  }

  private void chmod(String mode) throws Exception {
    Product.run(Product.process("chmod", "-R", mode, folder.resolve("owner"))).ok();
  }

  @Test
  void whatOnlyReadsWorksAndWhatWritesSaysWhyItCannot() throws Exception {
    try (Ensemble ensemble = new Ensemble(folder, 1, Options.of())) {
      ensemble.connect().close();
      chmod("a-w");
      assertThat(run("status").ok()).contains("ready");
      assertThat(run("provision").failed()).contains("read-only for this user");
      ensemble.stop();
      chmod("u+w");
      Files.delete(ensemble.owner().resolve("lock"));
      chmod("a-w");
      assertThat(run("client", "list").ok()).contains("dev");
      run("export", "--from", ensemble.host(1).resolve("data"), "--to", folder.resolve("plain"))
          .ok();
      assertThat(run("client", "add", "x", "--out", folder.resolve("x")).failed())
          .contains("read-only for this user");
      assertThat(folder.resolve("x")).doesNotExist();
      assertThat(ensemble.owner().resolve("lock")).doesNotExist();
    } finally {
      chmod("u+w");
    }
  }
}
