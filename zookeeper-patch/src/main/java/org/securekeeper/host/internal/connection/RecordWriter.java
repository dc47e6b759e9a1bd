package org.securekeeper.host.internal.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.List;
import org.apache.jute.BinaryOutputArchive;
import org.apache.jute.Record;
import org.jspecify.annotations.Nullable;

/**
 * Gives the bytes that stock's archive gives, for less. Stock makes two buffers for each record and
 * encodes strings a character at a time, which stored names are too long for.
 */
public final class RecordWriter extends BinaryOutputArchive {
  private static final int KEPT = 16 << 10;

  /** The shortest one, with its length. */
  private static final int STORED_NAME = 47;

  private static final ThreadLocal<RecordWriter> IDLE =
      ThreadLocal.withInitial(() -> new RecordWriter(Unpooled.buffer(KEPT)));

  private final ByteBuf bytes;

  private RecordWriter(ByteBuf bytes) {
    super(new ByteBufOutputStream(bytes));
    this.bytes = bytes;
  }

  /** One after another. A null one is left out. */
  public static byte[] serialize(@Nullable Record... records) throws IOException {
    RecordWriter writer = IDLE.get();
    try {
      for (Record record : records) {
        if (record != null) {
          writer.writeRecord(record, null);
        }
      }
      return ByteBufUtil.getBytes(writer.bytes);
    } finally {
      if (writer.bytes.clear().capacity() > KEPT) {
        writer.bytes.capacity(KEPT);
      }
    }
  }

  /** A long listing would otherwise be copied each time that the buffer doubles. */
  @Override
  public void startVector(@Nullable List<?> elements, String tag) throws IOException {
    super.startVector(elements, tag);
    bytes.ensureWritable(elements == null ? 0 : Math.min(elements.size(), 1 << 20) * STORED_NAME);
  }

  @Override
  public void writeString(@Nullable String text, String tag) throws IOException {
    byte[] encoded = text == null ? null : text.getBytes(UTF_8);
    if (text != null && encoded != null && encoded.length == text.length()) {
      writeBuffer(encoded, tag);
    } else {
      super.writeString(text, tag); // beyond ASCII, its encoding is not quite UTF-8
    }
  }
}
