package org.securekeeper.owner.internal.meeting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.owner.internal.SharedOwner;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.members.Custody;
import org.securekeeper.owner.internal.members.Keyholder;

class ShareRequestTest {
  @TempDir Path home;
  private SharedOwner owner;

  @BeforeEach
  void share() throws Exception {
    owner =
        SharedOwner.create(
            home.resolve("owner"),
            3,
            SharedOwner.newMembers(home, "alice", "bob", "carol", "dave"));
  }

  private void run(String member, String command) throws Exception {
    owner.meet(
        List.of(owner.member(member)),
        command,
        meeting -> {
          meeting.secrets();
          meeting.adjourn();
        });
  }

  private String refusal(String member, String command) {
    return catchThrowable(() -> run(member, command)).getMessage();
  }

  /** Returns the id of the request. */
  private String ask(String member, String command) {
    return refusal(member, command).replaceAll(".*release ([0-9a-f]{32}).*", "$1");
  }

  private void release(String members, String id) throws Exception {
    owner.meet(
        members,
        meeting -> {
          for (Keyholder one : meeting.present()) {
            ShareRequest.read(meeting.store().governance(), id, Instant.now())
                .answer(meeting.releaseOf(one));
          }
        });
  }

  private Path fileOf(String id, String name) {
    return owner.folder().resolve("requests").resolve(id).resolve(name);
  }

  @Test
  void releasedSharesServeOneCommandOfOneMemberOnce() throws Exception {
    String id = ask("alice", "export");
    release("bob", id);
    assertThat(refusal("alice", "export"))
        .contains("alice, bob have given a share, and 1 is missing", id);
    release("carol", id);
    assertThat(refusal("alice", "audit")).contains("alice has given a share, and 2 are missing");
    assertThat(refusal("dave", "export")).contains("dave has given a share, and 2 are missing");

    SharedOwner history = owner.cloneTo(home.resolve("history"));
    run("alice", "export");
    assertThat(fileOf(id, "")).doesNotExist();
    owner.pull(history, "requests/.*");
    assertThat(refusal("alice", "export"))
        .contains("alice has given a share, and 2 are missing")
        .doesNotContain(id);
  }

  @Test
  void aCommandThatFailsCanBeRunAgain() throws Exception {
    release("bob carol", ask("alice", "export"));
    owner.meet(List.of(owner.member("alice")), "export", Meeting::secrets);
    owner.meet(
        List.of(owner.member("alice")),
        "export",
        meeting -> {
          meeting.secrets();
          assertThat(meeting.givers()).containsExactly("alice", "bob", "carol");
        });
  }

  @Test
  void aShareForAnotherRequestAndAWrongOneAreNamed() throws Exception {
    String other = ask("alice", "audit");
    String id = ask("alice", "export");
    release("bob", other);
    Files.copy(fileOf(other, "share-of-bob.json"), fileOf(id, "share-of-bob.json"));
    Governance governance = owner.governance();
    ShareRequest.read(governance, id, Instant.now())
        .answer(new Release(new Custody.Share("carol", new byte[32]), governance.seen()));
    assertThat(refusal("alice", "export"))
        .contains(
            "2 are missing",
            "share-of-bob.json does not count",
            "released to another request",
            "The share of carol is wrong");
  }

  @Test
  void aShareIsOfNoUseInAFolderThatIsOlderThanItsMemberHasSeen() throws Exception {
    String id = ask("alice", "provision");
    SharedOwner newer = owner.cloneTo(home.resolve("newer"));
    newer.revoke("bob");
    newer.meet(
        "bob",
        meeting ->
            ShareRequest.read(newer.governance(), id, Instant.now())
                .answer(meeting.releaseOf(owner.member("bob"))));
    owner.pull(newer, "requests/.*");
    assertThat(refusal("alice", "provision")).contains("bob has seen the revocation");
  }

  @Test
  void nobodyReleasesToARequestThatIsEditedOrOld() throws Exception {
    String id = ask("alice", "history /payroll");
    Governance governance = owner.governance();
    assertThat(ShareRequest.read(governance, id, Instant.now()).commandFor(owner.member("bob")))
        .isEqualTo("history /payroll");
    assertThat(fileOf(id, "request.json")).content().doesNotContain("payroll");
    Instant later = Instant.now().plus(Duration.ofHours(25));
    assertThatThrownBy(() -> ShareRequest.read(governance, id, later))
        .hasMessageContaining("has expired");
    SharedOwner.edit(
        fileOf(id, "request.json"), "\"signer\" : \"alice\"", "\"signer\" : \"carol\"");
    assertThatThrownBy(() -> release("bob", id)).hasMessageContaining("has been edited");

    assertThat(owner.member("alice").folder().resolve("requests")).isNotEmptyDirectory();
    ShareRequest.dropExpiredKeys(owner.member("alice"), later);
    assertThat(owner.member("alice").folder().resolve("requests")).isEmptyDirectory();
  }
}
