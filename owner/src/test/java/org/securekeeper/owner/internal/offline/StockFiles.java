package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.persistence.FileSnap;
import org.apache.zookeeper.server.persistence.FileTxnLog;
import org.apache.zookeeper.txn.CreateTxn;
import org.apache.zookeeper.txn.TxnHeader;
import org.securekeeper.protocol.internal.MaxBuffer;

/** A dataDir whose files ZooKeeper's own code writes. Each transaction makes a node. */
record StockFiles(Path home) {
  static StockFiles in(Path home) throws IOException {
    MaxBuffer.raise();
    FileTxnLog.setPreallocSize(8192);
    Files.createDirectories(home.resolve("version-2"));
    return new StockFiles(home);
  }

  Path file(String name) {
    return home.resolve("version-2").resolve(name);
  }

  /** One log, in which a transaction's time is its zxid. */
  StockFiles log(long... zxids) throws IOException {
    try (FileTxnLog log = new FileTxnLog(file("").toFile())) {
      for (long zxid : zxids) {
        var header = new TxnHeader(7, 0, zxid, zxid, OpCode.create);
        var body = new CreateTxn("/secret-" + zxid, new byte[1], Ids.OPEN_ACL_UNSAFE, false, -1);
        log.append(new Request(7, 0, OpCode.create, header, body, zxid));
      }
      log.commit();
    }
    return this;
  }

  /** Of an empty tree. */
  StockFiles snapshot(long zxid) throws IOException {
    Path file = file("snapshot." + Long.toHexString(zxid));
    new FileSnap(file("").toFile())
        .serialize(new DataTree(), new HashMap<>(), file.toFile(), false);
    return this;
  }
}
