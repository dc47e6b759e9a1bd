package org.securekeeper.client.internal.receipt;

import org.apache.zookeeper.ZooDefs.OpCode;

/**
 * ZooKeeper's names for its opcodes. The compiler copies the constants in, so a verifier runs
 * without ZooKeeper's jar.
 */
final class Opcodes {
  private Opcodes() {}

  static String name(int opcode) {
    return switch (opcode) {
      case OpCode.addWatch -> "addWatch";
      case OpCode.auth -> "auth";
      case OpCode.check -> "check";
      case OpCode.checkWatches -> "checkWatches";
      case OpCode.closeSession -> "closeSession";
      case OpCode.create -> "create";
      case OpCode.create2 -> "create2";
      case OpCode.createContainer -> "createContainer";
      case OpCode.createSession -> "createSession";
      case OpCode.createTTL -> "createTTL";
      case OpCode.delete -> "delete";
      case OpCode.deleteContainer -> "deleteContainer";
      case OpCode.error -> "error";
      case OpCode.exists -> "exists";
      case OpCode.getACL -> "getACL";
      case OpCode.getAllChildrenNumber -> "getAllChildrenNumber";
      case OpCode.getChildren -> "getChildren";
      case OpCode.getChildren2 -> "getChildren2";
      case OpCode.getData -> "getData";
      case OpCode.getEphemerals -> "getEphemerals";
      case OpCode.multi -> "multi";
      case OpCode.multiRead -> "multiRead";
      case OpCode.notification -> "notification";
      case OpCode.ping -> "ping";
      case OpCode.reconfig -> "reconfig";
      case OpCode.removeWatches -> "removeWatches";
      case OpCode.sasl -> "sasl";
      case OpCode.setACL -> "setACL";
      case OpCode.setData -> "setData";
      case OpCode.setWatches -> "setWatches";
      case OpCode.setWatches2 -> "setWatches2";
      case OpCode.sync -> "sync";
      case OpCode.whoAmI -> "whoAmI";
      default -> "unknown " + opcode;
    };
  }
}
