package org.securekeeper.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import org.apache.zookeeper.ZooDefs.OpCode;

/** Writes requests from their opcode on, so that the generator takes little of the shared CPU. */
final class Requests {
  private static final byte[] WORLD =
      "\0\0\0\1\0\0\0\37\0\0\0\5world\0\0\0\6anyone".getBytes(US_ASCII);

  private Requests() {}

  private static ByteBuf start(ByteBuf out, int opcode, String path) {
    out.writeInt(opcode).writeInt(path.length()).writeCharSequence(path, US_ASCII);
    return out;
  }

  static void get(ByteBuf out, String path) {
    start(out, OpCode.getData, path).writeBoolean(false);
  }

  static void list(ByteBuf out, String path) {
    start(out, OpCode.getChildren, path).writeBoolean(false);
  }

  static void set(ByteBuf out, String path, int size) {
    start(out, OpCode.setData, path).writeInt(size).writeZero(size).writeInt(-1);
  }

  static void create(ByteBuf out, String path, int size, boolean sequential) {
    start(out, OpCode.create, path)
        .writeInt(size)
        .writeZero(size)
        .writeBytes(WORLD)
        .writeInt(sequential ? 2 : 0);
  }

  static void delete(ByteBuf out, String path) {
    start(out, OpCode.delete, path).writeInt(-1);
  }
}
