package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.server.DataTree;
import org.securekeeper.history.internal.ledger.Records;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.owner.internal.witness.NextTerm;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** Makes the owner's folder of a deployment that is verified from the start, with an empty tree. */
public final class FirstEra {
  private FirstEra() {}

  /**
   * Makes all the folders, or none. Returns that of each witness, by its address.
   *
   * @param parent where the witnesses' folders are made
   */
  public static Map<String, Path> create(
      Path folder, OwnerFolder.Options options, List<String> witnesses, Path parent)
      throws IOException {
    NextTerm term = NextTerm.plan(Witnessing.NONE, List.of(), witnesses, parent);
    Map<String, Path> made = term.folders(Witnessing.NONE);
    try {
      OwnerFolder.create(
          folder, options, (state, secrets) -> term.beginEra(state, secrets, seal(state, secrets)));
      return made;
    } catch (IOException e) {
      for (Path one : made.values()) {
        // Only the last sync may have failed, and then the owner needs its witnesses.
        if (Files.exists(one) && !OwnerFolder.exists(folder)) {
          SafeFiles.deleteTree(one);
        }
      }
      throw e;
    }
  }

  private static Seal seal(OwnerState state, Secrets secrets) throws IOException {
    try (OwnersLedger ledger = OwnersLedger.ofNewEra(state, secrets)) {
      Records records = new Records(ledger);
      new Database(new DataTree(), Map.of(), 0)
          .walk(
              (path, node) ->
                  records.addNode(path, node.getData(), node.stat, node.getChildren().size()));
      records.flush();
      return ledger.seal(state.keys().newestKey(), 0);
    }
  }
}
