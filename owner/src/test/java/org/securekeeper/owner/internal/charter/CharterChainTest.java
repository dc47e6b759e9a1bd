package org.securekeeper.owner.internal.charter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.securekeeper.owner.internal.SharedOwner;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.owner.internal.folder.JointStore;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.meeting.Meeting;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** What a member who can write to the folder, and has one vote, cannot do. */
class CharterChainTest {
  private static final String WANTED = "bb".repeat(32);
  private static final String HOSTILE = "cc".repeat(32);

  @TempDir Path home;
  private SharedOwner owner;

  @BeforeEach
  void share() throws Exception {
    owner = SharedOwner.twoOfThree(home);
  }

  private String propose(String names, String measurement) throws Exception {
    return owner.propose(names, state -> state.approving(List.of(measurement)));
  }

  /** Writes the file that `proposal apply` would, without its checks. */
  private void force(String id) throws Exception {
    Proposal step = Proposal.read(owner.fileOf(id, ""));
    Files.writeString(
        owner.folder().resolve("charter/%08d.json".formatted(step.number())),
        "{\"format\":1,\"hash\":\"" + step.hash() + "\"}");
  }

  private String writeByHand(Proposal.Kind kind, Clauses.Difference... changes) throws Exception {
    CharterChain chain = owner.governance().chain();
    Proposal step =
        new Proposal(
            1,
            chain.deployment(),
            chain.number() + 1,
            chain.hash(),
            kind,
            "",
            "now",
            List.of(changes));
    Documents.write(owner.fileOf(step.id(), Proposal.FILE), step);
    return step.id();
  }

  private static Clauses.Difference adding(String clause, String... lines) {
    return new Clauses.Difference(clause, List.of(), List.of(lines));
  }

  private void assertRefused(String... parts) {
    assertThatThrownBy(owner::state).isInstanceOf(IOException.class).hasMessageContainingAll(parts);
  }

  @Test
  void aProposalChangesNothingUntilEnoughHaveApprovedAndItIsApplied() throws Exception {
    String id = propose("alice", WANTED);
    assertThatThrownBy(() -> owner.apply("", id))
        .hasMessageContainingAll("has not passed", "alice has approved, and 1 is missing");
    assertThat(propose("carol", WANTED)).as("the same change is the same proposal").isEqualTo(id);
    assertThat(owner.state().charter().measurements()).doesNotContain(WANTED);
    owner.apply("", id);
    assertThat(owner.state().charter().measurements()).contains(WANTED);
    assertThat(owner.governance().chain().entries().get(1).votes().times())
        .containsOnlyKeys("alice", "carol");
  }

  @Test
  void aCharterWithTooFewApprovalsDoesNotVerify() throws Exception {
    force(propose("alice", HOSTILE));
    assertRefused("Charter 2 does not verify", "1 is missing");
  }

  @Test
  void anEditedProposalIsRefusedUnderItsOldIdAndUnderItsNewOne() throws Exception {
    String id = propose("alice bob", WANTED);
    SharedOwner.edit(owner.fileOf(id, Proposal.FILE), WANTED, HOSTILE);
    assertThatThrownBy(() -> owner.apply("", id)).hasMessageContainingAll(id, "has been edited");

    String renamed = Documents.read(owner.fileOf(id, Proposal.FILE), Proposal.class).id();
    Files.move(owner.fileOf(id, ""), owner.fileOf(renamed, ""));
    assertThatThrownBy(() -> owner.apply("", renamed))
        .hasMessageContainingAll("approved-by-bob.json is replayed", "2 are missing");
  }

  @Test
  void anEditedCharterIsRefusedWhereverItStandsInTheChain() throws Exception {
    owner.pass(state -> state.approving(List.of(WANTED)));
    owner.pass(state -> state.withSetting(Setting.ARCHIVE_DAYS, "1"));
    for (CharterChain.Entry entry : owner.governance().chain().entries()) {
      Path file = owner.fileOf(entry.step().id(), Proposal.FILE);
      String sound = Files.readString(file);
      SharedOwner.edit(file, "\"made\" : \"2", "\"made\" : \"1");
      assertRefused(
          "Charter " + entry.step().number() + " does not verify", file + " has been edited");
      Files.writeString(file, sound);
    }
    Files.delete(owner.folder().resolve("charter/00000002.json"));
    assertRefused("Charter 2 does not verify", "There is no file");
  }

  @Test
  void anApprovalCountsOnlyForItsOwnProposalAndMember() throws Exception {
    String earlier = owner.pass(state -> state.approving(List.of(WANTED)));
    String id = propose("alice", HOSTILE);
    Path bobs = owner.fileOf(id, "approved-by-bob.json");
    Files.copy(owner.fileOf(earlier, "approved-by-bob.json"), bobs);
    assertThatThrownBy(() -> owner.apply("", id))
        .hasMessageContainingAll(bobs + " is replayed", earlier);

    Files.copy(
        owner.fileOf(id, "approved-by-alice.json"), bobs, StandardCopyOption.REPLACE_EXISTING);
    assertThatThrownBy(() -> owner.apply("", id))
        .hasMessageContaining("is no approval that bob has signed");
    SharedOwner.edit(bobs, "alice", "bob");
    assertThatThrownBy(() -> owner.apply("", id))
        .hasMessageContaining("is no approval that bob has signed");
    force(id);
    assertRefused("Charter 3 does not verify", "that bob has signed");
  }

  @Test
  void theApprovalOfAFormerMemberDoesNotCount() throws Exception {
    owner.pass(SharedOwner.councilOf(2, owner.members().subList(0, 2)));
    String id = propose("alice", HOSTILE);
    Votes.Word.APPROVAL.write(
        owner.fileOf(id, ""),
        Proposal.read(owner.fileOf(id, "")),
        owner.member("carol").signerFor(owner.governance().chain().deployment()));
    assertThatThrownBy(() -> owner.apply("", id)).hasMessageContaining("carol is no member");
  }

  @Test
  void ofTwoProposalsOnOneParentOnlyOneIsApplied() throws Exception {
    String first = propose("alice bob", WANTED);
    String second = propose("bob carol", HOSTILE);
    owner.apply("", first);
    assertThatThrownBy(() -> owner.apply("", second))
        .hasMessageContainingAll(second + " is outdated", first, "one parent");
    assertThatThrownBy(() -> owner.apply("", first)).hasMessageContaining("applied already");
    assertThat(owner.state().charter().measurements()).contains(WANTED).doesNotContain(HOSTILE);
  }

  @Test
  void aMemberRefusesAFolderThatLacksWhatTheyHaveSeen() throws Exception {
    String rival = propose("bob carol", HOSTILE);
    SharedOwner older = owner.cloneTo(home.resolve("older"));
    owner.apply("alice", propose("alice bob", WANTED));
    assertThatThrownBy(() -> older.meet("alice", Meeting::secrets))
        .hasMessageContainingAll("alice has seen charter 2", "ends at charter 1");
    older.apply("", rival);
    assertThatThrownBy(() -> older.meet("alice", Meeting::secrets))
        .hasMessageContaining("alice has seen another charter 2");

    owner.revoke("alice");
    SafeFiles.deleteTree(owner.folder().resolve("revocations"));
    assertThatThrownBy(() -> owner.meet("alice", Meeting::secrets))
        .hasMessageContaining("alice has seen the revocation");
  }

  @Test
  void aMemberRefusesAnotherDeploymentInThePlaceOfTheirs() throws Exception {
    owner.meet("alice", meeting -> {});
    SharedOwner bait = SharedOwner.create(home.resolve("bait"), 2, owner.members());
    try (OwnerFolder opened = OwnerFolder.open(bait.folder())) {
      assertThatThrownBy(
              () ->
                  new Meeting(opened.joint().orElseThrow(), List.of(owner.member("alice")), "", ""))
          .hasMessageContaining("a deployment that alice does not know");
    }
  }

  @Test
  void aWithdrawnProposalIsNotAppliedAndOnlyItsProposerWithdrawsIt() throws Exception {
    String id = propose("alice bob", WANTED);
    SharedOwner.Step withdraw =
        meeting -> meeting.withdraw(new Docket(meeting.store().chain()).motion(id));
    assertThatThrownBy(() -> owner.meet("carol", withdraw))
        .hasMessageContaining("Only alice can withdraw");
    owner.meet("bob", withdraw);
    assertThatThrownBy(() -> owner.apply("", id))
        .hasMessageContaining("alice has approved, and 1 is missing");
    assertThat(propose("bob", WANTED)).isEqualTo(id);
    owner.meet("alice", withdraw);
    assertThatThrownBy(() -> owner.apply("", id)).hasMessageContaining("alice has withdrawn");
    force(id);
    assertThat(owner.governance().chain().entries().get(1).votes().flaws())
        .singleElement()
        .asString()
        .contains("alice withdrew");
  }

  static Stream<Arguments> handWritten() {
    return Stream.of(
        Arguments.of(adding("backdoor", "yes"), "a clause that this release does not know"),
        Arguments.of(adding("threshold", "1"), "misquotes"),
        Arguments.of(
            new Clauses.Difference("threshold", List.of("2"), List.of("0")), "threshold must be"),
        Arguments.of(
            new Clauses.Difference("threshold", List.of("2"), List.of("2", "1")),
            "not as the commands write them"),
        Arguments.of(
            new Clauses.Difference("key-sets", List.of("1"), List.of("1", "2")), "may not change"),
        Arguments.of(adding("measurement " + HOSTILE, "refused"), "not as the commands write them"),
        Arguments.of(
            adding("client-ca sha256:" + WANTED, "AQ=="), "not as the commands write them"),
        Arguments.of(adding("replica h:1", "admitted"), "not as the commands write them"),
        Arguments.of(adding("setting certificateDays", "for ever"), "certificateDays must be"),
        Arguments.of(
            adding("setting superDigest", "root:" + "h".repeat(27)), "superDigest in clear"),
        Arguments.of(adding("policy", "nonsense"), "line 1"),
        Arguments.of(adding("member dave", "sha256:00"), "malformed"),
        Arguments.of(
            adding("client x sha256:" + WANTED + " until 2030-01-01T00:00:00Z", "AQ==", "MAA="),
            "has not the hash"),
        Arguments.of(
            adding(
                "client x sha256:" + WANTED + " until 2030-01-01T00:00:00Z",
                "AQ==",
                "MAA=",
                "pAA=",
                ""),
            "malformed"));
  }

  @ParameterizedTest
  @MethodSource("handWritten")
  void aProposalThatNoCommandWritesCannotBeApprovedAndStopsNoOther(
      Clauses.Difference change, String why) throws Exception {
    String id = writeByHand(Proposal.Kind.PROPOSAL, change);
    assertThatThrownBy(() -> new Docket(owner.governance().chain()).motion(id))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll(id + " is not sound", why);
    owner.pass(state -> state.approving(List.of(WANTED)));
  }

  @Test
  void anOutcomeNeedsAPermitAndTheDeploymentsKeyAndChangesOnlyWhatAnOutcomeMay() throws Exception {
    var newKeys = new Clauses.Difference("key-sets", List.of("1"), List.of("1", "2"));
    var spent = new Clauses.Difference("permit", List.of("rekey"), List.of());
    assertOutcomeRefused("uses up no permit", newKeys);
    owner.meet(
        "alice bob",
        meeting ->
            meeting.apply(
                meeting.propose(
                    meeting.store().chain().clauses().with(Clause.PERMIT, List.of("rekey")))));
    assertOutcomeRefused("uses up no permit", newKeys);
    assertOutcomeRefused(
        "may not change a clause of the kind measurement",
        spent,
        adding("measurement " + HOSTILE, "approved"));
    assertOutcomeRefused("signature.json", spent, newKeys);

    SharedOwner before = owner.cloneTo(home.resolve("before"));
    owner.meet(
        "alice bob",
        meeting -> {
          JointStore store = meeting.store();
          meeting.secrets();
          assertThat(store.claim(List.of("era"))).isFalse();
          assertThatThrownBy(() -> store.save(store.state().withNewKeySet()))
              .hasMessageContaining("only its members");
          assertThat(store.claim(List.of("rekey"))).isTrue();
          store.save(store.state().withNewKeySet());
          assertThat(store.claim(List.of("rekey"))).isFalse();
        });
    assertThat(owner.state().keys().keySet()).isEqualTo(2);
    assertThatThrownBy(() -> before.meet("bob", Meeting::secrets))
        .hasMessageContaining("bob has seen charter 3");
  }

  private void assertOutcomeRefused(String why, Clauses.Difference... changes) throws Exception {
    Path next =
        owner
            .folder()
            .resolve("charter/%08d.json".formatted(owner.governance().chain().number() + 1));
    force(writeByHand(Proposal.Kind.OUTCOME, changes));
    assertRefused("does not verify", why);
    Files.delete(next);
  }

  @Test
  void theSecretsAndTheRecordsAreSignedAndMustFitTheCharter() throws Exception {
    Path secrets = owner.folder().resolve("secrets.json");
    String old = Files.readString(secrets);
    SharedOwner.edit(secrets, "\"carol\"", "\"mallory\"");
    assertRefused("secrets.json has been edited");
    Files.writeString(secrets, old);

    Path record = Documents.in(owner.folder().resolve("records"), ".*").get(0);
    SharedOwner.edit(record, "\"newestKey\" : 1", "\"newestKey\" : 7");
    assertRefused(record + " has been edited");
    SharedOwner.edit(record, "\"newestKey\" : 7", "\"newestKey\" : 1");

    owner.pass(SharedOwner.councilOf(2, owner.members().subList(0, 2)));
    Files.writeString(secrets, old);
    assertRefused("secrets.json has the shares of other members than those of charter 2");
  }

  @Test
  void aRevocationOutlastsItsMemberWhoCanAddNoMore() throws Exception {
    String kept = owner.revoke("carol");
    SharedOwner carols = owner.cloneTo(home.resolve("clone"));
    owner.pass(SharedOwner.councilOf(2, owner.members().subList(0, 2)));
    assertThat(owner.governance().revocations().flaws()).isEmpty();
    String late = carols.revoke("carol");
    owner.pull(carols, "revocations/.*");

    assertThat(owner.state().clients().revokes(kept)).isTrue();
    assertThat(owner.state().clients().revokes(late)).isFalse();
    assertThat(owner.governance().revocations().flaws())
        .singleElement()
        .asString()
        .contains("No present member has signed");
  }

  @Test
  void gitsLineEndsAndAnEditorsFormatChangeNothing() throws Exception {
    owner.pass(state -> state.withPolicy("/** all: anyone\r\n# é\n"));
    String revoked = owner.revoke("alice");
    try (Stream<Path> files = Files.walk(owner.folder())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String text = Files.readString(file).replace("\n", "\r\n").replace("\" : ", "\":\t");
        Files.writeString(file, file.toString().endsWith(".json") ? "\uFEFF" + text : text);
      }
    }
    owner.meet(
        "alice bob",
        meeting -> {
          meeting.secrets();
          assertThat(meeting.store().warnings()).isEmpty();
          assertThat(meeting.store().state().charter().policy())
              .isEqualTo("/** all: anyone\r\n# é\n");
          assertThat(meeting.store().state().clients().revokes(revoked)).isTrue();
        });
  }

  @Test
  void noLinkLeadsAWriteOutOfTheFolderAndNoOtherCaReachesClients() throws Exception {
    Path serverCa = owner.folder().resolve("server-ca.pem");
    String sound = Files.readString(serverCa);
    Files.copy(
        owner.member("carol").folder().resolve("member.pem"),
        serverCa,
        StandardCopyOption.REPLACE_EXISTING);
    owner.meet(
        "",
        meeting ->
            assertThat(meeting.store().warnings())
                .singleElement()
                .asString()
                .contains("was not the charter's server CA"));
    assertThat(serverCa).hasContent(sound);

    Files.createSymbolicLink(
        owner.folder().resolve("revocations"), Files.createDirectory(home.resolve("elsewhere")));
    assertThatThrownBy(() -> owner.revoke("alice")).hasMessageContaining("revocations is a link");
    Files.delete(owner.folder().resolve("lock"));
    Files.createSymbolicLink(owner.folder().resolve("lock"), home.resolve("elsewhere/made"));
    assertThatThrownBy(() -> owner.revoke("alice")).isInstanceOf(IOException.class);
    assertThat(home.resolve("elsewhere")).isEmptyDirectory();
  }
}
