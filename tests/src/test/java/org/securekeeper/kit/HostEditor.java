package org.securekeeper.kit;

import java.nio.file.Files;
import java.util.Map;
import java.util.TreeMap;
import org.apache.zookeeper.ZooKeeper;

/** A host that edits its data folder, with stock ZooKeeper as its editor. */
public final class HostEditor {
  public interface Edit<T> {
    T apply(ZooKeeper editor) throws Exception;
  }

  private HostEditor() {}

  /** Stops the one replica, edits its data, and starts it again. */
  public static <T> T edit(Ensemble ours, Edit<T> edit) throws Exception {
    ours.stop();
    T result;
    try (Stock stock =
            new Stock(
                Files.createTempDirectory(ours.owner().getParent(), "stock"),
                Options.of("dataDir=" + ours.host(1).resolve("data")));
        ZooKeeper editor = stock.connect()) {
      result = edit.apply(editor);
    }
    ours.restart();
    return result;
  }

  /** Stored paths by the length of the client's data, which is all that tells them apart. */
  public static Map<Integer, String> storedChildren(ZooKeeper editor, String parent)
      throws Exception {
    Map<Integer, String> paths = new TreeMap<>();
    for (String name : editor.getChildren(parent.isEmpty() ? "/" : parent, false)) {
      paths.put(
          editor.exists(parent + "/" + name, false).getDataLength() - 48, parent + "/" + name);
    }
    return paths;
  }
}
