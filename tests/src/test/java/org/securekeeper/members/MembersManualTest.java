package org.securekeeper.members;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Folders;
import org.securekeeper.kit.Machines;
import org.securekeeper.kit.Product;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * Runs the commands of docs/members.md. Each member has a machine, a passphrase and a git clone.
 */
class MembersManualTest {
  private static final String IN_TURN = "each host in turn";

  @TempDir Path folder;

  /** A VIRTUAL enclave's measurement is the hash of its file, which loads with bytes appended. */
  private Path buildWithOtherEnclaves() throws IOException {
    Path next = Folders.copy(Product.DIST, folder.resolve("next"));
    for (String enclave : List.of("entry.enclave", "counter.enclave")) {
      Files.writeString(
          next.resolve("lib/native").resolve(enclave), "next", StandardOpenOption.APPEND);
    }
    return next;
  }

  private static Product.Result statusFrom(Machines machines, String where) throws Exception {
    return Build.TODAY.runBriefly(
        "status", "--owner", machines.home(Machines.named(where).get(0)).resolve("owner"));
  }

  @Test
  void threeMembersUpgradeReplaceALostKeyAndRestoreOnNewMachines() throws Exception {
    assumeTrue(Product.platform().equals("VIRTUAL"), "only there can a test choose a measurement");
    Path next = buildWithOtherEnclaves();
    String upgraded =
        Build.TODAY
            .runBriefly("measure", next.resolve("lib/native"))
            .ok()
            .replaceAll("(?s).*entry +(\\w{16}).*", "$1");
    Path repository = folder.resolve("owner.git");
    Product.run(Product.process("git", "init", "--quiet", "--bare", repository)).ok();
    Path identity =
        Files.writeString(
            folder.resolve("gitconfig"), "[user]\nname = Test\nemail = test@example.org\n");

    try (Machines machines = new Machines(folder, Product.DIST.resolve("bin"))) {
      machines.variables.putAll(
          Map.of(
              "NEXT",
              "" + next,
              "REPOSITORY",
              "" + repository,
              "GIT_CONFIG_GLOBAL",
              "" + identity));
      Path lost = machines.home(Machines.named("Carol's machine").get(0)).resolve("member");
      for (Machines.Block block : Machines.blocksOf("docs/members.md")) {
        if (block.where().equals("Carol's new machine") && Files.exists(lost)) {
          Files.move(lost, folder.resolve("found"));
        } else if (block.where().equals("each new host")) {
          for (int host : Machines.named("each host")) {
            machines.stop(host);
            SafeFiles.deleteTree(machines.home(host));
          }
        }
        boolean inTurn = block.where().equals(IN_TURN);
        for (int machine : Machines.named(inTurn ? "each host" : block.where())) {
          machines.run(machine, block.script());
          if (inTurn) {
            Product.await()
                .pollInterval(Duration.ofMillis(500))
                .untilAsserted(
                    () ->
                        assertThat(statusFrom(machines, "Bob's machine").ok())
                            .containsPattern("127.0.0." + machine + ":.* " + upgraded));
          }
        }
      }

      assertThat(machines.output)
          .containsSubsequence(
              "It takes 2 of alice, bob, carol.",
              "Charter 2 is in force, approved by alice, bob.",
              "is sealed. It takes 2 of alice, bob, carol. alice has given a share, and 1 is missing.",
              "is unsealed, under charter 2.",
              "Created /password",
              "+ measurement " + upgraded,
              "- member carol",
              "carol has given a share, and 1 is missing.",
              "carol asks until",
              "The shares of bob, carol open the secrets, under charter 4.",
              "This backup can be recovered.",
              "\nhunter2\n",
              "Charter 3 ",
              "approved by alice",
              "approved by carol",
              "Charter 4 ",
              "approved by alice",
              "approved by bob",
              "Charter 5 ",
              "approved by alice",
              "approved by carol",
              "up to charter 5.");
      assertThat(statusFrom(machines, "Alice's machine").ok())
          .contains("127.0.0.7", upgraded)
          .doesNotContain("127.0.0.1:");
      Path alices = machines.home(Machines.named("Alice's machine").get(0)).resolve("owner");
      assertThat(
              Build.TODAY
                  .runBriefly("rehearse", "--owner", alices, "--as", folder.resolve("found"))
                  .failed())
          .contains("is no member under charter 5, which has another key for that name");
    }
  }
}
