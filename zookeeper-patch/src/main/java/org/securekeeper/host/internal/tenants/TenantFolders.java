package org.securekeeper.host.internal.tenants;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes the keys and archives of tenants that have been removed. */
final class TenantFolders {
  private static final Logger LOG = LoggerFactory.getLogger(TenantFolders.class);

  private TenantFolders() {}

  /**
   * A folder goes only if the replica has served since before the table was asked. Otherwise the
   * table may be incomplete, or have a removal that is never committed.
   */
  static void sweep(Tenants tenants) throws IOException {
    Serving serving = tenants.serving();
    List<Path> found = new ArrayList<>(list(tenants.premises().dataDir()));
    found.addAll(list(tenants.premises().keys().path()));
    Predicate<String> removed = tenants.mounts().removedFolders();
    if (serving == null || !serving.isRunning()) {
      return;
    }
    for (Path folder : found) {
      if (removed.test(String.valueOf(folder.getFileName()))) {
        SafeFiles.deleteTree(folder);
        LOG.info("Deleted {}, whose tenant is gone", folder);
      }
    }
  }

  private static List<Path> list(Path home) throws IOException {
    Path parent = DataFolder.tenantsIn(home);
    try (Stream<Path> folders = Files.isDirectory(parent) ? Files.list(parent) : Stream.empty()) {
      return folders.toList();
    }
  }
}
