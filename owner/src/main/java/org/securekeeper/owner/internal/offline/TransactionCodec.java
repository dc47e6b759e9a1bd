package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.jute.Record;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.server.ByteBufferInputStream;
import org.apache.zookeeper.server.RequestRecord;
import org.apache.zookeeper.txn.CheckVersionTxn;
import org.apache.zookeeper.txn.CloseSessionTxn;
import org.apache.zookeeper.txn.CreateContainerTxn;
import org.apache.zookeeper.txn.CreateSessionTxn;
import org.apache.zookeeper.txn.CreateTTLTxn;
import org.apache.zookeeper.txn.CreateTxn;
import org.apache.zookeeper.txn.DeleteTxn;
import org.apache.zookeeper.txn.ErrorTxn;
import org.apache.zookeeper.txn.MultiTxn;
import org.apache.zookeeper.txn.SetACLTxn;
import org.apache.zookeeper.txn.SetDataTxn;
import org.apache.zookeeper.txn.Txn;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Envelope;
import org.securekeeper.jni.Refusal;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * Translates transactions one by one. That needs no tree, since each has its whole paths.
 *
 * @param encode from plaintext to what is stored, or else back
 */
record TransactionCodec(Codec codec, boolean encode) {
  Transaction translate(Transaction transaction) throws IOException {
    Record body = transaction.body();
    return new Transaction(transaction.header(), body == null ? null : translate(body));
  }

  private Record translate(Record body) throws IOException {
    if (body instanceof CreateTxn t) {
      return new CreateTxn(
          path(t.getPath()),
          data(t.getPath(), t.getData()),
          acl(t.getAcl()),
          t.getEphemeral(),
          t.getParentCVersion());
    } else if (body instanceof CreateTTLTxn t) {
      return new CreateTTLTxn(
          path(t.getPath()),
          data(t.getPath(), t.getData()),
          acl(t.getAcl()),
          t.getParentCVersion(),
          t.getTtl());
    } else if (body instanceof CreateContainerTxn t) {
      return new CreateContainerTxn(
          path(t.getPath()),
          data(t.getPath(), t.getData()),
          acl(t.getAcl()),
          t.getParentCVersion());
    } else if (body instanceof SetDataTxn t) {
      return new SetDataTxn(path(t.getPath()), data(t.getPath(), t.getData()), t.getVersion());
    } else if (body instanceof SetACLTxn t) {
      return new SetACLTxn(path(t.getPath()), acl(t.getAcl()), t.getVersion());
    } else if (body instanceof DeleteTxn t) {
      return new DeleteTxn(path(t.getPath()));
    } else if (body instanceof CheckVersionTxn t) {
      return new CheckVersionTxn(path(t.getPath()), t.getVersion());
    } else if (body instanceof CloseSessionTxn t) {
      return new CloseSessionTxn(paths(t.getPaths2Delete()));
    } else if (body instanceof MultiTxn t) {
      return new MultiTxn(parts(t.getTxns()));
    } else if (body instanceof CreateSessionTxn || body instanceof ErrorTxn) {
      return body;
    }
    throw new BadInputException("it is of the unknown kind " + body.getClass().getSimpleName());
  }

  private List<Txn> parts(List<Txn> parts) throws IOException {
    List<Txn> translated = new ArrayList<>();
    for (Txn part : parts) {
      Record body = Envelope.emptyPart(part.getType());
      ByteBufferInputStream.byteBuffer2Record(ByteBuffer.wrap(part.getData()), body);
      translated.add(
          new Txn(part.getType(), RequestRecord.fromRecord(translate(body)).readBytes()));
    }
    return translated;
  }

  private List<String> paths(List<String> paths) throws IOException {
    List<String> translated = new ArrayList<>();
    for (String path : paths) {
      translated.add(path(path));
    }
    return translated;
  }

  private String path(String path) throws IOException {
    try {
      return codec.path(encode, path);
    } catch (Refusal | BadInputException e) {
      throw new BadInputException(Conversion.cause(path, e), e);
    }
  }

  private byte @Nullable [] data(String path, byte @Nullable [] data) throws IOException {
    try {
      return codec.data(encode, encode ? path : codec.path(false, path), data);
    } catch (Refusal e) {
      throw new BadInputException(Conversion.cause(path, e), e);
    }
  }

  private List<ACL> acl(List<ACL> acl) throws IOException {
    return codec.acl(encode, acl);
  }
}
