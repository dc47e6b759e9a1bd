package org.securekeeper.host.internal.pipeline;

import java.io.IOException;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.txn.TxnHeader;
import org.securekeeper.host.internal.connection.RecordWriter;

/** ZooKeeper's database. Its log gets the same bytes, but from the faster {@link RecordWriter}. */
public class Database extends ZKDatabase {
  public Database(FileTxnSnapLog files) {
    super(files);
  }

  @Override
  public boolean append(Request request) throws IOException {
    TxnHeader header = request.getHdr();
    if (header == null) {
      return super.append(request);
    }
    byte[] entry = RecordWriter.serialize(header, request.getTxn(), request.getTxnDigest());
    return super.append(
        new Request(
            request.sessionId, request.cxid, request.type, header, request.getTxn(), request.zxid) {
          @Override
          public byte[] getSerializeData() {
            return entry;
          }
        });
  }
}
