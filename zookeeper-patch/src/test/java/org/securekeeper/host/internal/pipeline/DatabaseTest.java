package org.securekeeper.host.internal.pipeline;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.jute.Record;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.txn.CreateTxn;
import org.apache.zookeeper.txn.TxnDigest;
import org.apache.zookeeper.txn.TxnHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseTest {
  private static Request write(long zxid, int type, Record txn, TxnDigest digest) {
    Request request = new Request(7, 1, type, new TxnHeader(7, 1, zxid, 1000, type), txn, zxid);
    request.setTxnDigest(digest);
    return request;
  }

  private static Path logOf(Function<FileTxnSnapLog, ZKDatabase> kind, Path folder)
      throws Exception {
    Files.createDirectories(folder);
    ZKDatabase database = kind.apply(new FileTxnSnapLog(folder.toFile(), folder.toFile()));
    var create = new CreateTxn("/zoë", new byte[20_000], OPEN_ACL_UNSAFE, false, 3);
    database.append(write(1, OpCode.create, create, new TxnDigest(2, 99)));
    database.append(write(2, OpCode.closeSession, null, null));
    database.commit();
    database.close();
    return folder.resolve("version-2/log.1");
  }

  @Test
  void theLogHasTheBytesThatStockWrites(@TempDir Path folder) throws Exception {
    Path ours = logOf(Database::new, folder.resolve("ours"));
    assertThat(Files.mismatch(ours, logOf(ZKDatabase::new, folder.resolve("stock")))).isEqualTo(-1);
  }
}
