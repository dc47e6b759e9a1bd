package org.securekeeper.chaos;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Folders;
import org.securekeeper.kit.Members;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.Stock;

/**
 * A kill or a full disk, at each step of changing a shared folder, leaves the old state or the new.
 */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
@ParameterizedClass
@ValueSource(strings = {"kill", "full"})
class MembersInterruptionTrial {
  @Parameter String kind;
  @TempDir Path top;
  private Path folder;
  private Members members;

  private interface Check {
    /** Returns whether the state is the new one. */
    boolean isNew() throws Exception;
  }

  @BeforeEach
  void makeMembers() throws Exception {
    folder = Files.createDirectory(top.resolve("work"));
    members = Members.create(folder, folder.resolve("owner"));
  }

  /**
   * Each attempt starts from the same files. Where it leaves the old state, a second run must
   * succeed.
   */
  private void interrupt(String present, Check check, Object... command) throws Exception {
    List<Object> words = new ArrayList<>(List.of(command));
    words.addAll(List.of("--owner", members.owner()));
    Stream.of(present.split(" "))
        .filter(name -> !name.isEmpty())
        .forEach(name -> words.addAll(List.of("--as", folder.resolve(name))));
    Path start = Folders.copy(folder, top.resolve("start"));
    assertThat(check.isNew()).isFalse();
    Interruptions.atEachStep(
        command[0] + " " + command[1],
        folder,
        kind,
        environment -> {
          Folders.replace(folder, start);
          Product.Result result = Build.TODAY.with(environment).run(words.toArray());
          boolean struck = result.output().contains("FAULT\n");
          if (struck && kind.equals("full")) {
            assertThat(result.output()).contains("No space left on device").doesNotContain("\tat ");
          }
          if (!check.isNew()) {
            assertThat(result.code()).as(result.output()).isNotZero();
            members.run(present, command).ok();
            assertThat(check.isNew()).isTrue();
          }
          return struck;
        });
  }

  private boolean opensFor(String present) throws Exception {
    return members.run(present, "rehearse").code() == 0;
  }

  /** The folder must verify, and open for Alice and Bob. */
  private boolean says(String text, Object... command) throws Exception {
    members.both("rehearse");
    return members.run("", command).ok().contains(text);
  }

  private Object[] withMembers(String command) {
    return new Object[] {
      command,
      "--threshold",
      2,
      folder.resolve("alice/member.pem"),
      folder.resolve("bob/member.pem"),
      folder.resolve("carol/member.pem")
    };
  }

  @Test
  void init() throws Exception {
    interrupt(
        "",
        () -> Files.exists(members.owner()) && says("carol", "member", "list"),
        withMembers("init"));
  }

  @Test
  void share() throws Exception {
    members.run("", "init", "--no-passphrase").ok();
    members.run("", "client", "add", "app", "--out", folder.resolve("app")).ok();
    members.run("", "client", "revoke", "app").ok();
    interrupt(
        "",
        () -> {
          boolean shared = opensFor("alice bob");
          assertThat(opensFor("")).isNotEqualTo(shared);
          assertThat(members.run("", "client", "list").ok()).startsWith("revoked");
          return shared;
        },
        withMembers("share"));
  }

  @Test
  void proposeApproveAndApply() throws Exception {
    members.found("init");
    interrupt(
        "alice bob", () -> says("certificateDays=7", "settings"), "settings", "certificateDays", 7);
  }

  @Test
  void revoke() throws Exception {
    members.found("init");
    members.both("client", "add", "app", "--out", folder.resolve("app"));
    interrupt("carol", () -> says("revoked", "client", "list"), "client", "revoke", "app");
  }

  @Test
  void replaceAMember() throws Exception {
    members.found("init");
    members.both("client", "add", "app", "--out", folder.resolve("app"));
    members.run("carol", "client", "revoke", "app").ok();
    Build.TODAY
        .runBriefly("member", "new", "dave", "--out", folder.resolve("dave"), "--no-passphrase")
        .ok();
    interrupt(
        "alice bob",
        () -> {
          boolean replaced = opensFor("alice dave");
          assertThat(opensFor("alice carol")).isNotEqualTo(replaced);
          assertThat(says("revoked", "client", "list")).isTrue();
          return replaced;
        },
        "member",
        "replace",
        "carol",
        folder.resolve("dave/member.pem"));
  }

  @Test
  void releaseAShare() throws Exception {
    members.found("init");
    String request = Members.idIn(members.run("alice", "rehearse").failed());
    interrupt("bob", () -> opensFor("alice"), "release", request);
  }

  /** As with one owner, the new keys may come into force a moment before their data appears. */
  @Test
  void rekey() throws Exception {
    Path stock;
    try (Stock server = new Stock(top.resolve("stock"), Options.of());
        ZooKeeper zk = server.connect()) {
      zk.create("/kept", new byte[1], OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
      stock = server.host(1).resolve("data");
    }
    members.found("init");
    Path data = folder.resolve("data");
    Path rekeyed = folder.resolve("rekeyed");
    members.both("import", "--from", stock, "--to", data);
    interrupt(
        "alice bob",
        () -> {
          members.both("verify", "--from", data, "--old-keys");
          return Files.exists(rekeyed)
              && members.both("verify", "--from", rekeyed).contains(" 0 damaged");
        },
        "rekey",
        "--old-keys",
        "--from",
        data,
        "--to",
        rekeyed);
  }
}
