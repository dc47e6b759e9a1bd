package org.securekeeper.protocol.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.protocol.internal.failure.BadInputException;

class SafeFilesTest {
  @TempDir Path parent;

  @Test
  void aFileIsReplacedWholeAndOnlyItsUserCanReadIt() throws Exception {
    Path file = Files.writeString(parent.resolve("file"), "a longer old text");
    SafeFiles.write(file, "new".getBytes(UTF_8));
    assertThat(parent.toFile().list()).containsExactly("file");
    assertThat(file).hasContent("new");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void aPathLiesInAFolderByWayOfAnyLink() throws Exception {
    Path data = Files.createDirectory(parent.resolve("data"));
    Path elsewhere = Files.createDirectory(parent.resolve("elsewhere"));
    Files.createSymbolicLink(parent.resolve("in"), data);
    Files.createSymbolicLink(data.resolve("out"), elsewhere);
    for (String inside : List.of("data", "in/new/keys", "data/out/keys", "elsewhere/../in/keys")) {
      assertThat(SafeFiles.liesIn(parent.resolve(inside), data)).as(inside).isTrue();
      assertThat(SafeFiles.liesIn(parent.resolve(inside), parent.resolve("in")))
          .as(inside)
          .isTrue();
    }
    for (String outside : List.of("", "data2", "data/../keys", "elsewhere/keys")) {
      assertThat(SafeFiles.liesIn(parent.resolve(outside), data)).as(outside).isFalse();
    }
  }

  @Test
  void aFolderWhoseFillingFailsLeavesNothing() {
    SafeFiles.Filler failing =
        folder -> {
          Files.writeString(folder.resolve("half"), "done");
          throw new IOException("the disk is full");
        };
    assertThatThrownBy(() -> SafeFiles.createFolder(parent.resolve("new"), failing))
        .hasMessage("the disk is full");
    assertThat(parent).isEmptyDirectory();
  }

  private static void fill(Path folder) throws IOException {
    Files.writeString(Files.createDirectory(folder.resolve("sub")).resolve("file"), "text");
  }

  @Test
  void aNewFileSystemIsFilledInPlaceOrLeftAsItWas() throws Exception {
    Files.createDirectory(parent.resolve("lost+found"));
    SafeFiles.Filler failing =
        folder -> {
          fill(folder);
          throw new IOException("the disk is full");
        };
    assertThatThrownBy(() -> SafeFiles.createFolder(parent, failing))
        .hasMessage("the disk is full");
    assertThat(parent.toFile().list()).containsExactly("lost+found");

    SafeFiles.createFolder(parent, SafeFilesTest::fill);
    assertThat(parent.toFile().list()).containsExactlyInAnyOrder("lost+found", "sub");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(parent.resolve("sub"))))
        .isEqualTo("rwx------");
  }

  @Test
  void aFolderIsMadeWhereALinkLeads() throws Exception {
    Files.createDirectory(parent.resolve("empty"));
    for (String place : List.of("empty", "absent")) {
      Path link = Files.createSymbolicLink(parent.resolve("to " + place), Path.of(place));
      SafeFiles.createFolder(link, SafeFilesTest::fill);
      assertThat(link).isSymbolicLink();
      assertThat(parent.resolve(place).resolve("sub/file")).hasContent("text");
    }
    Path circle = Files.createSymbolicLink(parent.resolve("circle"), Path.of("circle/on"));
    assertThatThrownBy(() -> SafeFiles.createFolder(circle, SafeFilesTest::fill))
        .hasMessageContaining("leads in a circle");
  }

  @Test
  void aFolderThatHoldsSomethingIsLeftAlone() throws Exception {
    Path kept = Files.writeString(parent.resolve("kept"), "text");
    assertThatThrownBy(() -> SafeFiles.createFolder(parent, folder -> {}))
        .isInstanceOf(BadInputException.class);
    assertThat(kept).hasContent("text");
  }
}
