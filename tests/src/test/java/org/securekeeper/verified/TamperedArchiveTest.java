package org.securekeeper.verified;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.verified.Past.*;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.client.Receipt;
import org.securekeeper.history.internal.archive.SegmentFile;
import org.securekeeper.history.internal.archive.Stamp;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Entry;
import org.securekeeper.history.internal.ledger.OldValue;
import org.securekeeper.history.internal.ledger.Point;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Folders;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** A host changes its copy of an archive with a read in it, and the owner audits that. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TamperedArchiveTest {
  private Path folder;
  private Ensemble ours;
  private int copies;

  /** The place of the entry that logs the read, from 0. */
  private int read;

  @BeforeAll
  void start(@TempDir Path made) throws Exception {
    folder = made;
    ours = new Ensemble(folder, 1, Options.of().verified());
    ours.putInForce("/** all: anyone\nkeep /db\nlog /db\n");
    long lastWrite;
    try (ZooKeeper zk = ours.connect()) {
      write(zk, "/stays", "here");
      write(zk, "/gone", "here");
      Folders.copy(data().resolve("version-2"), folder.resolve("earlier"));
      zk.delete("/gone", -1);
      Receipt.fetch(zk, write(zk, "/db", "one")); // so that there is a stamp before the read
      zk.getData("/db", false, null);
      read = ArchiveEditor.entries(archiveIn(data())).size() - 1;
      lastWrite = write(zk, "/db", "two");
      Receipt.fetch(zk, lastWrite);
    }
    // Reading the receipt and closing are entries too. A copy without them would not be whole.
    Product.await().until(() -> lastArchivedZxid() == lastWrite + 2);
  }

  private long lastArchivedZxid() throws IOException {
    List<Archived> all = ArchiveEditor.entries(archiveIn(data()));
    return Entry.zxidOf(all.get(all.size() - 1).entry());
  }

  @AfterAll
  void stop() {
    ours.close();
  }

  private Path data() {
    return ours.host(1).resolve("data");
  }

  private Path copy(Function<List<Archived>, List<Archived>> edit) throws IOException {
    Path copy = Folders.copy(data(), folder.resolve("copy-" + ++copies));
    ArchiveEditor.rewrite(archiveIn(copy), edit.apply(ArchiveEditor.entries(archiveIn(copy))));
    return copy;
  }

  private Product.Result audit(Path copy, Object... more) throws Exception {
    return ours.asOwner(
        Stream.concat(Stream.of("audit", "--from", copy), Stream.of(more)).toArray());
  }

  private List<Archived> backdated(List<Archived> all) {
    all.get(read).entry()[12]--; // its time
    return all;
  }

  private List<Archived> dropped(List<Archived> all) {
    all.remove(read);
    return all;
  }

  private List<Archived> swapped(List<Archived> all) {
    Collections.swap(all, read, read + 1);
    return all;
  }

  @Test
  void aCopyThatIsOnlyRewrittenPasses() throws Exception {
    assertThat(audit(copy(ArchiveEditor::rechained)).ok()).containsPattern("getData +ok +/db\n");
  }

  @Test
  void anAlteredDroppedOrMovedEntryIsNamed() throws Exception {
    String entry = "Entry " + (read + 1);
    assertThat(audit(copy(this::backdated)).failed())
        .containsPattern(entry + ", .* has been altered")
        .doesNotContainPattern("getData +ok +/db\n");
    assertThat(audit(copy(this::dropped)).failed())
        .contains(entry + " has been dropped or moved")
        .containsPattern("setData +ok");
    assertThat(audit(copy(this::swapped)).failed()).contains(entry + " has been dropped or moved");
  }

  @Test
  void newHashesDoNotHelpTheHostWithOrWithoutTheStamps() throws Exception {
    for (var edit :
        List.<Function<List<Archived>, List<Archived>>>of(
            this::backdated, this::dropped, this::swapped)) {
      Path copy = copy(edit.andThen(ArchiveEditor::rechained));
      assertThat(audit(copy).failed())
          .contains("have signed another history")
          .doesNotContainPattern("setData +ok");
    }
    Path copy = copy(all -> ArchiveEditor.rechained(backdated(all)));
    Files.delete(archiveIn(copy).resolve("0000000000000000001.stamps"));
    assertThat(audit(copy).failed())
        .contains("The witnesses have another history", "from the 0 entries");
  }

  @Test
  void anArchiveThatStopsShortIsWholeOnlyUpToItsLastStamp() throws Exception {
    Path copy = copy(all -> all.subList(0, read));
    String output = audit(copy).failed();
    assertThat(output).contains("The archive lacks the entries " + (read + 1) + " to ");
    assertThat(
            audit(copy, "--until", output.replaceAll("(?s).*reaches up to (\\S+)\\.\n.*", "$1"))
                .ok())
        .contains("none is missing");
    SafeFiles.deleteTree(copy.resolve("archive"));
    assertThat(audit(copy).failed()).contains("The archive lacks the entries 1 to ");
  }

  @Test
  void aValueThatTheOwnerHasNotPurgedCannotBeDroppedOrChanged() throws Exception {
    Path blanked = copy(all -> withValue(all, value -> OldValue.ERASED));
    assertThat(ours.asOwner("history", "/db", "--from", blanked).failed())
        .contains("has not let it go");
    Path changed =
        copy(
            all ->
                withValue(
                    all, value -> new OldValue(value.acl(), Arrays.copyOf(value.data(), 60))));
    assertThat(ours.asOwner("history", "/db", "--from", changed).failed())
        .contains("has been altered");
  }

  @Test
  void anEarlierTreeDoesNotBringADeletedNodeBack() throws Exception {
    assertThat(ours.asOwner("history", "/gone", "--from", data()).ok()).contains("deleted");
    Path copy = copy(all -> all);
    SafeFiles.deleteTree(copy.resolve("version-2"));
    Folders.copy(folder.resolve("earlier"), copy.resolve("version-2"));
    assertThat(ours.asOwner("history", "/gone", "--from", copy).failed())
        .contains("not the one that its archive leads to")
        .doesNotContain("\"here\"");
    assertThat(ours.asOwner("history", "/stays", "--from", copy).ok()).contains("\"here\"");
  }

  private static List<Archived> withValue(List<Archived> all, Function<OldValue, OldValue> edit) {
    all.forEach(one -> one.values().replaceAll(edit::apply));
    return all;
  }

  /**
   * After a fault the tree is taken from a segment's start, where the host can put the true one.
   */
  @Test
  void aTrueTreeBesideAFalseHeadProvesNothing() throws Exception {
    Path copy = copy(all -> all);
    Path archive = archiveIn(copy);
    List<Archived> all = ArchiveEditor.entries(archive);
    Path first = SegmentFile.in(archive).get(0);
    Stamp stamp =
        Stamp.of(first).stream().filter(one -> one.size() >= read + 2).findFirst().orElseThrow();
    Point real;
    try (SegmentFile segment = new SegmentFile(first)) {
      real = segment.start();
    }
    for (Archived one : all.subList(0, (int) stamp.size())) {
      real = real.with(one.head());
    }
    List<Archived> invented =
        ArchiveEditor.rechained(backdated(all).subList(0, (int) stamp.size()));
    invented.get(0).entry()[12]--;
    ArchiveEditor.rewrite(archive, invented);
    ArchiveEditor.startSegment(
        archive, new Point(real.size(), invented.get(invented.size() - 1).head(), real.frontier()));
    assertThat(audit(copy).failed()).contains("from the 0 entries");
  }
}
