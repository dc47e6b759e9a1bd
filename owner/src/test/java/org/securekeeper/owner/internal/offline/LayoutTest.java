package org.securekeeper.owner.internal.offline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.files.DataFolder;

/** Data folders as packages and operators lay them out, and as a hostile host might. */
class LayoutTest implements Progress {
  private static final Ownership OWNER = new Ownership("0".repeat(64), 1);

  @TempDir Path folder;
  private final List<String> notes = new ArrayList<>();
  private StockFiles stock;

  @Override
  public void note(String text) {
    notes.add(text);
  }

  @Override
  public void advanced(String step, int nodes, int total) {}

  @BeforeEach
  void write() throws IOException {
    stock = StockFiles.in(folder.resolve("data")).snapshot(0).log(1, 2).log(3, 4).log(5, 6);
  }

  private SourceFolder source(Path named) throws IOException {
    return new SourceFolder(named, null, this);
  }

  private void assertComplete(SourceFolder source) throws IOException {
    Database database = source.load();
    assertThat(database.zxid()).isEqualTo(6);
    assertThat(database.tree().getNode("").getChildren()).hasSize(7);
  }

  private Path link(String name, Path target) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.createSymbolicLink(folder.resolve(name), target);
  }

  private static void gzip(Path file) throws IOException {
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(Path.of(file + ".gz")))) {
      Files.copy(file, out);
    }
    Files.delete(file);
  }

  @Test
  void theFolderMayBeNamedByVersion2OrByALink() throws Exception {
    Files.writeString(stock.home().resolve("myid"), "2\r\n");
    for (Path named :
        List.of(
            stock.file(""),
            stock.file("."),
            link("to data", stock.home()),
            link("current", stock.file("")))) {
      assertComplete(source(named));
      assertThat(source(named).folder().resolve("myid")).hasContent("2");
    }
    assertThat(notes).isEmpty();
  }

  @Test
  void version2MayBeALinkToAnotherDisk() throws Exception {
    Path disk = Files.move(stock.file(""), folder.resolve("disk"));
    link("data/version-2", Path.of("../disk"));
    assertComplete(source(stock.home()));
    assertThat(notes).singleElement().asString().contains("following the link", disk.toString());
    assertThatThrownBy(() -> source(stock.home()).requireUsableTarget(disk.resolve("new")))
        .hasMessageContaining("inside the source");
    assertComplete(source(disk));

    Files.move(disk, folder.resolve("unmounted"));
    assertThatThrownBy(() -> source(stock.home()).load()).hasMessageContaining("again on its host");
  }

  @Test
  void aLogThatIsADeadLinkIsNotSkipped() throws Exception {
    Files.delete(stock.file("log.5"));
    link("data/version-2/log.5", Path.of("/nonexistent/log.5"));
    assertThatThrownBy(() -> source(stock.home()).load()).hasMessageContaining("log.5 is a link");
  }

  @Test
  void compressedFilesAreReadAndStrayOnesAreNot() throws Exception {
    Files.copy(stock.file("log.3"), stock.file("log.3.bak"));
    for (String stray : List.of("._log.1", "log.txt", "log.1~", "snapshot.4.tmp", "log.5.xz")) {
      Files.writeString(stock.file(stray), "no log");
    }
    for (String name : List.of("snapshot.0", "log.1", "log.5")) {
      gzip(stock.file(name));
    }
    assertComplete(source(stock.home()));

    Files.delete(stock.file("log.5.gz"));
    assertThatThrownBy(() -> source(stock.home()).load())
        .hasMessageContaining("log.5.xz seems to hold later transactions");
  }

  @Test
  void aWrongLogFolderIsNotTakenForAnEmptyOne() throws Exception {
    Path messages = Files.createDirectory(folder.resolve("var-log"));
    Files.writeString(messages.resolve("zookeeper.log"), "INFO");
    assertThatThrownBy(() -> new SourceFolder(stock.home(), messages, this).load())
        .hasMessageContaining("dataLogDir");
  }

  @Test
  void aLinkedMyIdIsReadOnlyFromAFileOfThatName() throws Exception {
    Path conf = Files.createDirectory(folder.resolve("conf"));
    Path debian = link("debian/myid", Files.writeString(conf.resolve("myid"), "3\n"));
    assertThat(Layout.number(debian, this)).isEqualTo(OptionalLong.of(3));

    Path hostile = link("hostile/myid", Files.writeString(conf.resolve("passphrase"), "123456"));
    for (Path ignored : List.of(hostile, link("copied/myid", conf.resolve("absent/myid")))) {
      assertThat(Layout.number(ignored, this)).isEmpty();
    }
    assertThat(notes).hasSize(2).noneMatch(note -> note.contains("123456"));
  }

  @Test
  void noLinkLeadsIntoWhatTheOwnerHasExported() throws Exception {
    Files.createFile(stock.home().resolve(DataFolder.COMPLETE));
    link("one/version-2", stock.file(""));
    link("two/version-2/log.1", stock.file("log.1"));
    for (String hostile : List.of("one", "two")) {
      assertThatThrownBy(() -> source(folder.resolve(hostile)).load())
          .hasMessageContaining("which export wrote");
    }
    assertComplete(source(link("named by the owner", stock.file(""))));
  }

  @Test
  void plaintextIsNotCopiedByWayOfALink() throws Exception {
    StockFiles hostile = StockFiles.in(folder.resolve("hostile"));
    DataFolder.claim(hostile.home(), OWNER);
    link("hostile/version-2/snapshot.0", stock.file("snapshot.0"));
    assertThat(Backup.read(new SourceFolder(hostile.home(), hostile.file(""), this)).zxid())
        .isZero();

    link("hostile/version-2/log.1", stock.file("log.1"));
    assertThatThrownBy(() -> Backup.read(source(hostile.home())))
        .hasMessageContaining("not all the data is encrypted")
        .hasMessageContaining("again on its host")
        .hasMessageNotContaining("secret");
  }

  @Test
  void plaintextIsNotCopiedFromALogFolderThatIsALinkOrLacksTheMark() throws Exception {
    StockFiles copy = StockFiles.in(folder.resolve("copy"));
    DataFolder.claim(copy.home(), OWNER);
    copy.snapshot(0);
    Path empty = Files.createDirectory(folder.resolve("empty"));
    assertThat(Backup.read(new SourceFolder(copy.home(), empty, this)).zxid()).isZero();

    Path foreign = folder.resolve("foreign");
    DataFolder.claim(foreign, new Ownership("1".repeat(64), 1));
    StockFiles.in(foreign).log(1, 2);
    Path marked = folder.resolve("marked");
    DataFolder.claim(marked, OWNER);
    StockFiles.in(marked).log(1, 2);
    for (Path logs :
        List.of(
            link("copy/logs", stock.home()),
            link("copy/files", stock.file("")),
            link("copy/marked", marked),
            folder.resolve("copy/marked/version-2"),
            stock.home(),
            foreign)) {
      assertThatThrownBy(() -> Backup.read(new SourceFolder(copy.home(), logs, this)))
          .hasMessageContainingAll(logs.toString(), "not all the data is encrypted");
    }
  }
}
