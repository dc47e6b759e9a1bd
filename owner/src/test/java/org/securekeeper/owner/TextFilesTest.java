package org.securekeeper.owner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.protocol.internal.failure.BadInputException;

class TextFilesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"UTF-8, false", "UTF-8, true", "UTF-16LE, true", "UTF-16BE, true"})
  void textReadsTheSameHoweverAnEditorSavedIt(String charset, boolean mark) throws Exception {
    byte[] saved = ((mark ? "\uFEFF" : "") + "/café").getBytes(charset);
    assertThat(TextFiles.read(Files.write(folder.resolve("text"), saved))).isEqualTo("/café");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ISO-8859-1", "UTF-16LE"})
  void anEncodingThatCouldOnlyBeGuessedIsRefused(String charset) throws Exception {
    Path file = Files.write(folder.resolve("text"), "/café".getBytes(charset));
    assertThatThrownBy(() -> TextFiles.read(file))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("not text in UTF-8");
  }
}
