package org.securekeeper.host.internal.verified;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.MultiOperationRecord;
import org.apache.zookeeper.MultiResponse;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.ExistsRequest;
import org.apache.zookeeper.proto.GetACLRequest;
import org.apache.zookeeper.proto.GetAllChildrenNumberRequest;
import org.apache.zookeeper.proto.GetChildren2Request;
import org.apache.zookeeper.proto.GetChildrenRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.SetACLRequest;
import org.apache.zookeeper.server.Request;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Question;
import org.securekeeper.protocol.internal.Shows;

/** Works out what a reply shows, as the entry enclave will. */
public final class Questions {
  private Questions() {}

  /** Whether an entry enclave gives a well-formed request of this type an intent. */
  public static boolean isWrite(int type) {
    return switch (type) {
      case OpCode.create, OpCode.create2, OpCode.createContainer, OpCode.createTTL -> true;
      case OpCode.delete, OpCode.setData, OpCode.multi, OpCode.sync -> true;
      default -> false;
    };
  }

  /** Null if the reply needs no voucher. {@code body} is null after an error. */
  public static @Nullable List<Question> of(Request request, int error, @Nullable Record body) {
    int stat = Shows.STAT;
    return switch (request.type) {
      case OpCode.getData ->
          one(request, error, GetDataRequest::new, GetDataRequest::getPath, stat | Shows.DATA);
      case OpCode.exists -> one(request, error, ExistsRequest::new, ExistsRequest::getPath, stat);
      case OpCode.getACL -> one(request, error, GetACLRequest::new, GetACLRequest::getPath, stat);
      case OpCode.setACL -> one(request, error, SetACLRequest::new, SetACLRequest::getPath, stat);
      case OpCode.getChildren ->
          one(request, error, GetChildrenRequest::new, GetChildrenRequest::getPath, Shows.MEMBERS);
      case OpCode.getChildren2 ->
          one(
              request,
              error,
              GetChildren2Request::new,
              GetChildren2Request::getPath,
              stat | Shows.MEMBERS);
      case OpCode.getAllChildrenNumber ->
          one(
              request,
              error,
              GetAllChildrenNumberRequest::new,
              GetAllChildrenNumberRequest::getPath,
              Shows.COUNT);
      case OpCode.getEphemerals, OpCode.closeSession ->
          error == 0 ? List.of(Question.ofSession(request.sessionId)) : List.of();
      case OpCode.multiRead ->
          error == 0 && body instanceof MultiResponse results
              ? ofParts(request, results)
              : List.of();
      default -> null;
    };
  }

  /** Any other error is the host's word, and shows nothing. */
  private static boolean tellsOfTree(int error) {
    return error == 0 || error == KeeperException.Code.NONODE.intValue();
  }

  private static <T extends Record> List<Question> one(
      Request request,
      int error,
      Supplier<T> kind,
      Function<T, @Nullable String> pathOf,
      int shows) {
    T asked = tellsOfTree(error) ? request.readRequestRecordNoException(kind) : null;
    return asked == null
        ? List.of()
        : List.of(Question.ofNode(Objects.requireNonNullElse(pathOf.apply(asked), ""), shows));
  }

  private static List<Question> ofParts(Request request, MultiResponse results) {
    List<Question> questions = new ArrayList<>();
    Iterator<OpResult> outcomes = results.iterator();
    for (Op part : request.readRequestRecordNoException(MultiOperationRecord::new)) {
      if (tellsOfTree(
          outcomes.next() instanceof OpResult.ErrorResult failed ? failed.getErr() : 0)) {
        int shows = part.getType() == OpCode.getData ? Shows.STAT | Shows.DATA : Shows.MEMBERS;
        questions.add(Question.ofNode(part.getPath(), shows));
      }
    }
    return questions;
  }
}
