package org.securekeeper.protocol.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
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

  @Test
  void aFolderThatHoldsSomethingIsLeftAlone() throws Exception {
    Path kept = Files.writeString(parent.resolve("kept"), "text");
    assertThatThrownBy(() -> SafeFiles.createFolder(parent, folder -> {}))
        .isInstanceOf(BadInputException.class);
    assertThat(kept).hasContent("text");
  }
}
