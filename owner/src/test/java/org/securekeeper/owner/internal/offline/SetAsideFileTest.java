package org.securekeeper.owner.internal.offline;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SetAsideFileTest {
  @Test
  void itIsWrittenInItsGoldenForm(@TempDir Path folder) throws IOException {
    var acl = List.of(new SetAsideFile.Entry(31, "digest", "a:b"));
    SetAsideFile.write(
        folder, List.of(new SetAsideFile.Node("data", "/x", new byte[] {1}, acl, 2, 3)));
    ObjectMapper json = new ObjectMapper();
    assertThat(json.readTree(folder.resolve("set-aside.json").toFile()))
        .isEqualTo(
            json.readTree(
                """
                {"format": 1, "nodes": [{"damaged": "data", "path": "/x", "data": "AQ==",
                  "acl": [{"perms": 31, "scheme": "digest", "id": "a:b"}], "mzxid": 2, "mtime": 3}]}
                """));
  }
}
