package org.securekeeper.history.internal.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.OldValue;

class ArchiveTest {
  @TempDir Path folder;
  private final Story story = new Story().with(40, 1);
  private int archives;

  private Archive empty() throws IOException {
    return new Archive(folder.resolve("archive-" + ++archives));
  }

  private static Archive reopened(Archive archive) throws IOException {
    archive.close();
    return new Archive(archive.folder());
  }

  private static void assertHas(Archive archive, Story story, int from, int to) throws IOException {
    assertThat(archive.end()).isEqualTo(to);
    assertThat(archive.gaps(from)).isEmpty();
    for (int point = from + 1; point <= to; point++) {
      assertThat(archive.find(10L * point).entry()).isEqualTo(story.entries.get(point - 1).entry());
    }
  }

  private static void fill(Archive archive, Archive other) throws IOException {
    archive.cutStaleEnds();
    for (Gap gap : archive.gaps(0)) {
      for (Gap rest = gap; rest.size() > 0; ) {
        rest = new Gap(rest.from(), archive.fill(rest, other.pieceOf(rest)).from());
      }
    }
  }

  @Test
  void eachProofIsTheOneOfRfc6962WhereverTheSegmentsBegin() throws IOException {
    Archive whole = story.tell(empty(), 0, 40);
    for (int size = 1; size <= 40; size++) {
      Archive pieced = story.tell(story.tell(empty(), size / 4, size / 2), 3 * size / 4, size);
      fill(pieced, whole);
      pieced.add(story.stamp(size));
      for (int leaf = 0; leaf < size; leaf++) {
        Archive.Proof proof = pieced.prove(leaf + 1);
        assertThat(proof.path()).containsExactlyElementsOf(story.path(leaf, 0, size));
        assertThat(proof.before()).isEqualTo(story.points.get(leaf).head());
      }
      pieced.close();
    }
  }

  @Test
  void fullSegmentsAreReadThroughTheirStoredIndexesAndDroppedWhole() throws IOException {
    int size = 70_000;
    story.with(size - 40, 1);
    Archive archive = story.tell(empty(), 0, size);
    archive.add(story.stamp(size));
    archive.sync();
    Path index = archive.folder().resolve("0000000000000000001.index");
    assertThat(index).exists();
    archive = reopened(archive);
    assertThat(archive.prove(12_345).path()).containsExactlyElementsOf(story.path(12_344, 0, size));
    assertThat(archive.find(10 * 12_345 + 1)).isNull();

    Files.write(index, Arrays.copyOf(Files.readAllBytes(index), 21 + 80 * 7));
    archive = reopened(archive);
    assertThat(archive.find(10 * 60_000).point()).as("with a new index").isEqualTo(60_000);
    archive.dropUpTo(65_535);
    assertThat(archive.gaps(0)).isEmpty();
    archive.dropUpTo(size);
    assertThat(archive.gaps(0)).containsExactly(new Gap(0, 65_536));
    assertThat(archive.prove(65_537).path()).containsExactlyElementsOf(story.path(65_536, 0, size));
  }

  @Test
  void aProofIsUnderTheFirstStampThatCoversItAndOfItsOwnHistory() throws IOException {
    Archive archive = story.tell(empty(), 0, 40);
    for (Stamp stamp :
        List.of(
            story.stamp(10),
            story.upTo(12).with(3, 2).stamp(15),
            story.stamp(20),
            story.stamp(30))) {
      archive.add(stamp);
    }
    archive = reopened(archive);
    assertThat(archive.prove(11).stamp()).isEqualTo(story.stamp(20));
    assertThat(archive.prove(31)).isNull();
  }

  @Test
  void whereverACrashTearsItAReplayMakesItWhole() throws IOException {
    Archive archive = story.tell(empty(), 0, 3);
    archive.add(story.stamp(2));
    archive.close();
    Path segment = SegmentFile.in(archive.folder()).get(0);
    Path stamps = SegmentFile.beside(segment, Stamp.SUFFIX);
    byte[] whole = Files.readAllBytes(segment);
    byte[] stamp = Files.readAllBytes(stamps);
    for (int kept = 0; kept < whole.length; kept++) {
      for (byte[] torn :
          List.of(
              Arrays.copyOf(whole, kept),
              Arrays.copyOf(Arrays.copyOf(whole, kept), whole.length))) {
        Files.write(segment, torn);
        Files.write(stamps, Arrays.copyOf(stamp, kept % stamp.length));
        try (Archive again = story.tell(new Archive(archive.folder()), 0, 3)) {
          again.add(story.stamp(3));
          assertThat(again.prove(3)).isNotNull();
        }
        assertThat(segment).hasBinaryContent(whole);
      }
    }
  }

  @Test
  void aReplayFillsWhatACrashHasTakenFromASegmentBeforeTheLast() throws IOException {
    Archive archive = story.tell(story.tell(empty(), 0, 10), 20, 30);
    archive = reopened(story.tell(reopened(archive), 0, 40));
    assertHas(archive, story, 0, 40);

    archive.dropUpTo(20);
    assertThat(story.tell(archive, 0, 40).gaps(0)).as("expired").containsExactly(new Gap(0, 20));
  }

  @Test
  void anErasureThatACrashHasCutShortIsFinished() throws IOException {
    Archived one = story.entries.get(0);
    OldValue value = new OldValue(List.of(), "ciphertext".getBytes(UTF_8));
    byte[] record = SegmentFile.encode(new Archived(1, one.head(), one.entry(), List.of(value)));
    record[record.length - value.encode().length - 9] = 2; // its mark
    Path file = Files.write(folder.resolve("record"), record);
    try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
      assertThat(SegmentFile.erase(open, 0, 0)).isTrue();
      assertThat(SegmentFile.erase(open, 0, 0)).isFalse();
    }
    assertThat(new String(Files.readAllBytes(file), UTF_8)).doesNotContain("ciphertext");
  }

  @Test
  void whatFollowsDamageIsSetAsideAndNotLost() throws IOException {
    Archive archive = story.tell(empty(), 0, 40);
    archive.close();
    Path segment = SegmentFile.in(archive.folder()).get(0);
    byte[] bytes = Files.readAllBytes(segment);
    bytes[bytes.length / 2] ^= 1;
    Files.write(segment, bytes);
    assertThat(reopened(archive).end()).isBetween(15L, 25L);
    assertThat(Files.size(segment) + Files.size(SegmentFile.beside(segment, ".damaged")))
        .isEqualTo(bytes.length);
  }

  @Test
  void aDroppedProposalGivesWayButAStampedEntryNever() throws IOException {
    Archive archive = story.upTo(20).with(5, 2).tell(empty(), 0, 25);
    assertHas(story.tell(archive, 10, 40), story, 0, 40);

    archive.add(story.stamp(30));
    story.upTo(20).with(30, 3).tell(archive, 10, 50);
    assertThat(archive.isForked()).isTrue();
    assertHas(reopened(archive), story, 0, 40);
  }

  @Test
  void droppedProposalsBeforeAGapAreReplacedFromAnotherReplica() throws IOException {
    Archive whole = story.tell(empty(), 0, 40);
    for (int resumed : List.of(25, 30)) {
      Archive away = story.upTo(20).with(5, 2).tell(empty(), 0, 25);
      away.add(story.stamp(15));
      story.tell(away, resumed, 40);
      fill(away, whole);
      fill(away, whole);
      assertHas(reopened(away), story, 0, 40);
    }
  }

  @Test
  void aGapIsAnErrorAndOnlyTheTrueEntriesFillIt() throws IOException {
    Archive archive = story.tell(story.tell(empty(), 0, 10), 30, 40);
    Gap gap = new Gap(10, 30);
    assertThat(archive.gaps(0)).containsExactly(gap);
    assertThatThrownBy(() -> archive.find(200)).hasMessageContaining("lacks entry 30");

    Piece forked = story.upTo(15).with(25, 2).tell(empty(), 0, 40).pieceOf(gap);
    Piece real = story.tell(empty(), 0, 40).pieceOf(gap);
    assertThatThrownBy(() -> archive.fill(gap, forked))
        .hasMessageContaining("does not lead to entry 30");
    for (int at = 0; at < real.segment().length; at += 7) {
      byte[] altered = real.segment().clone();
      altered[at] ^= 1;
      assertThatThrownBy(() -> archive.fill(gap, new Piece(altered, real.stamps())))
          .isInstanceOf(IOException.class);
    }
    archive.fill(gap, real);
    assertHas(archive, story, 0, 40);
  }
}
