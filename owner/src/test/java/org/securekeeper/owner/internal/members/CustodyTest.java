package org.securekeeper.owner.internal.members;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.SharedOwner;
import org.securekeeper.owner.internal.charter.CouncilClauses;
import org.securekeeper.owner.internal.crypto.Crypto;

/** Every threshold of every number of members up to seven, with every set of them. */
class CustodyTest {
  private static List<Keyholder> everybody;

  @TempDir Path folder;

  @BeforeAll
  static void makeMembers(@TempDir Path homes) throws Exception {
    everybody = SharedOwner.newMembers(homes, "a", "b", "c", "d", "e", "f", "g", "successor");
  }

  static Stream<Arguments> councils() {
    return IntStream.rangeClosed(1, 7)
        .boxed()
        .flatMap(n -> IntStream.rangeClosed(1, n).mapToObj(k -> Arguments.of(k, n)));
  }

  private static List<List<Keyholder>> setsOf(int size, List<Keyholder> all) {
    return IntStream.range(0, 1 << all.size())
        .filter(bits -> Integer.bitCount(bits) == size)
        .mapToObj(
            bits ->
                IntStream.range(0, all.size())
                    .filter(i -> (bits >> i & 1) == 1)
                    .mapToObj(all::get)
                    .toList())
        .toList();
  }

  private static List<Custody.Share> sharesOf(List<Keyholder> members, Custody custody)
      throws Exception {
    List<Custody.Share> shares = new ArrayList<>();
    for (Keyholder member : members) {
      shares.add(custody.shareOf(member));
    }
    return shares;
  }

  private static void assertOpens(SharedOwner owner, List<Keyholder> present) throws Exception {
    owner.meet(
        present,
        "open",
        meeting ->
            assertThat(Crypto.publicHalf(Pem.privateKey(meeting.secrets().signingKey())))
                .isEqualTo(meeting.store().chain().deploymentKey().getEncoded()));
  }

  @ParameterizedTest(name = "{0} of {1}")
  @MethodSource("councils")
  void anyThresholdOpensTheFolderAndNothingLessDoes(int k, int n) throws Exception {
    List<Keyholder> members = everybody.subList(0, n);
    SharedOwner owner = SharedOwner.create(folder.resolve("owner"), k, members);
    Custody custody = owner.governance().custody();
    for (List<Keyholder> enough : setsOf(k, members)) {
      assertOpens(owner, enough);
    }
    for (List<Keyholder> tooFew : setsOf(k - 1, members)) {
      List<Custody.Share> shares = sharesOf(tooFew, custody);
      shares.addAll(List.copyOf(shares)); // past the commands' count, and each of them twice
      assertThatThrownBy(() -> custody.open(shares)).hasMessageContaining("too few");
    }

    List<Keyholder> tooFew = members.subList(0, k - 1);
    assertThatThrownBy(() -> assertOpens(owner, tooFew))
        .hasMessageContaining("given a share, and 1 is missing");
    List<Keyholder> twice = new ArrayList<>(members.subList(0, Math.max(1, k - 1)));
    twice.add(members.get(0));
    assertThatThrownBy(() -> assertOpens(owner, twice)).hasMessageContaining("a is named twice");
  }

  @ParameterizedTest(name = "{0} of {1}")
  @MethodSource("councils")
  void aRemovedMemberIsOfNoUseEvenWithTheOldShare(int k, int n) throws Exception {
    List<Keyholder> members = everybody.subList(0, n);
    SharedOwner owner = SharedOwner.create(folder.resolve("owner"), k, members);
    Keyholder removed = members.get(0);
    Custody.Share old = owner.governance().custody().shareOf(removed);
    List<Keyholder> next = new ArrayList<>(members.subList(1, n));
    next.add(everybody.get(7));
    owner.meet(
        members.subList(0, k),
        "replace",
        meeting ->
            meeting.apply(
                meeting.propose(
                    CouncilClauses.with(
                        meeting.store().chain().clauses(), SharedOwner.councilOf(k, next)))));

    assertOpens(owner, next.subList(n - k, n));
    List<Keyholder> withRemoved = new ArrayList<>(next.subList(0, k - 1));
    withRemoved.add(removed);
    assertThatThrownBy(() -> assertOpens(owner, withRemoved))
        .hasMessageContaining("is no member under charter 2");
    Custody custody = owner.governance().custody();
    assertThatThrownBy(() -> custody.shareOf(removed)).hasMessageContaining("opens no share");
    for (Keyholder inPlaceOf : next) {
      assertThat(custody.fits(new Custody.Share(inPlaceOf.name(), old.value()))).isFalse();
    }
  }

  @Test
  void aWrongShareIsNamedAndNotMixedIn() throws Exception {
    Custody custody =
        SharedOwner.create(folder.resolve("owner"), 2, everybody.subList(0, 3))
            .governance()
            .custody();
    List<Custody.Share> shares = sharesOf(everybody.subList(0, 3), custody);
    shares.get(1).value()[31] ^= 1;
    assertThatThrownBy(() -> custody.open(shares)).hasMessage("The share of b is wrong.");
  }

  @Test
  void aShareThatIsCopiedIntoAnotherDeploymentStaysShut() throws Exception {
    Custody real =
        SharedOwner.create(folder.resolve("real"), 2, everybody.subList(0, 3))
            .governance()
            .custody();
    Custody bait =
        SharedOwner.create(folder.resolve("bait"), 2, everybody.subList(0, 3))
            .governance()
            .custody();
    Custody mixed = new Custody(bait.charter(), bait.secrets(), real.shares());
    assertThat(
            everybody
                .get(0)
                .decrypt("SecureKeeper v1 share " + real.charter(), real.shares().get(0).box()))
        .isPresent();
    assertThat(
            everybody
                .get(0)
                .decrypt("SecureKeeper v1 share " + bait.charter(), real.shares().get(0).box()))
        .isEmpty();
    assertThatThrownBy(() -> mixed.shareOf(everybody.get(0)))
        .hasMessageContaining("opens no share");
  }

  @Test
  void nobodyCountsTwiceInACouncil() throws Exception {
    Card a = everybody.get(0).card();
    Card upper = SharedOwner.newMembers(folder, "A").get(0).card();
    Card sameMailbox = Card.create("twin", Crypto.newP256(), a.mailbox());
    assertThatThrownBy(() -> new Council(2, List.of(a, a), List.of()).checked())
        .hasMessageContaining("a is named twice");
    assertThatThrownBy(() -> new Council(2, List.of(a, upper), List.of()).checked())
        .hasMessageContaining("A is named twice");
    assertThatThrownBy(() -> new Council(2, List.of(a, sameMailbox), List.of()).checked())
        .hasMessage("a and twin have the same key.");
    for (int threshold : new int[] {0, 2}) {
      assertThatThrownBy(() -> new Council(threshold, List.of(a), List.of()).checked())
          .hasMessageContaining("threshold must be");
    }
  }
}
