package org.securekeeper.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.ClientInfo;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.Create2Response;
import org.apache.zookeeper.proto.CreateResponse;
import org.apache.zookeeper.proto.ErrorResponse;
import org.apache.zookeeper.proto.ExistsResponse;
import org.apache.zookeeper.proto.GetACLResponse;
import org.apache.zookeeper.proto.GetAllChildrenNumberResponse;
import org.apache.zookeeper.proto.GetChildren2Response;
import org.apache.zookeeper.proto.GetChildrenResponse;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.GetEphemeralsResponse;
import org.apache.zookeeper.proto.MultiHeader;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.SetSASLResponse;
import org.apache.zookeeper.proto.WatcherEvent;
import org.apache.zookeeper.proto.WhoAmIResponse;

/**
 * Turns a server's message into text with every field, but for what two servers may differ in:
 * clock times, session ids, the order of names and ids in a list, and the bytes that a quota has
 * counted.
 */
final class Transcript {
  private Transcript() {}

  /** {@code sessions} gives each session id a number that both servers share. */
  static String of(byte[] message, Step step, Map<Long, Long> sessions, Zxids zxids)
      throws IOException {
    ByteArrayInputStream rest = new ByteArrayInputStream(message);
    BinaryInputArchive in = BinaryInputArchive.getArchive(rest);
    ReplyHeader header = read(in, new ReplyHeader());
    header.setZxid(zxids.ofStock(header.getZxid()));
    List<Record> records = new ArrayList<>(List.of(header));
    if (header.getXid() == -1) {
      records.add(read(in, new WatcherEvent()));
    } else if (header.getErr() == 0 && (step.opcode() == 14 || step.opcode() == 22)) {
      for (int part = 0; ; part++) {
        MultiHeader next = read(in, new MultiHeader());
        records.add(next);
        if (next.getDone()) {
          break;
        }
        records.add(body(in, next.getType(), step.paths().get(part), sessions, zxids));
      }
    } else if (header.getErr() == 0) {
      records.add(
          body(
              in,
              step.opcode(),
              step.paths().isEmpty() ? null : step.paths().get(0),
              sessions,
              zxids));
    }
    // After an error, stock sends what it had of a multiRead's results. No client reads that.
    boolean more = rest.available() > 0 && !(header.getErr() != 0 && step.opcode() == 22);
    return describe(records) + (more ? " and " + rest.available() + " more bytes" : "");
  }

  private static Record body(
      BinaryInputArchive in, int opcode, String path, Map<Long, Long> sessions, Zxids zxids)
      throws IOException {
    Record record =
        switch (opcode) {
          case 1, 9 -> new CreateResponse();
          case 15, 19, 21 -> new Create2Response();
          case 3, 5, 7 -> new ExistsResponse();
          case 4, 16 -> new GetDataResponse();
          case 6 -> new GetACLResponse();
          case 8 -> new GetChildrenResponse();
          case 12 -> new GetChildren2Response();
          case 102 -> new SetSASLResponse();
          case 103 -> new GetEphemeralsResponse();
          case 104 -> new GetAllChildrenNumberResponse();
          case -1, 106 -> new ErrorResponse();
          case 107 -> new WhoAmIResponse();
          default -> null;
        };
    if (record != null) {
      boolean counted = path != null && path.endsWith("/zookeeper_stats");
      fieldsOf(read(in, record)).forEach(value -> normalize(value, counted, sessions, zxids));
      if (counted && record instanceof GetDataResponse reply && reply.getData() != null) {
        reply.setData(
            new String(reply.getData(), ISO_8859_1)
                .replaceAll("bytes=-?\\d+", "")
                .getBytes(ISO_8859_1));
      }
    }
    return record;
  }

  private static void normalize(
      Object value, boolean counted, Map<Long, Long> sessions, Zxids zxids) {
    if (value instanceof Stat stat) {
      stat.setCzxid(zxids.ofStock(stat.getCzxid()));
      stat.setMzxid(zxids.ofStock(stat.getMzxid()));
      stat.setPzxid(zxids.ofStock(stat.getPzxid()));
      stat.setCtime(Long.signum(stat.getCtime()));
      stat.setMtime(Long.signum(stat.getMtime()));
      stat.setEphemeralOwner(
          sessions.getOrDefault(stat.getEphemeralOwner(), stat.getEphemeralOwner()));
      stat.setDataLength(counted ? 0 : stat.getDataLength());
    } else if (value instanceof List<?> list && !list.isEmpty() && list.get(0) instanceof String) {
      list.sort(null);
    } else if (value instanceof List<?> list
        && list.stream().allMatch(item -> item instanceof ClientInfo || item instanceof ACL)) {
      list.sort(
          Comparator.comparing(
              Transcript::describe)); // whoAmI and "auth" ACLs follow the order of a hash set
    }
  }

  private static <T extends Record> T read(BinaryInputArchive in, T record) throws IOException {
    record.deserialize(in, "");
    return record;
  }

  static String describe(Object value) {
    if (value instanceof Record record) {
      return record.getClass().getSimpleName() + describe(fieldsOf(record));
    } else if (value instanceof List<?> list) {
      return list.stream().map(Transcript::describe).collect(Collectors.joining(", ", "[", "]"));
    } else if (value instanceof byte[] bytes) {
      return "'" + new String(bytes, ISO_8859_1) + "'";
    }
    return value instanceof String ? "\"" + value + "\"" : String.valueOf(value);
  }

  private static List<Object> fieldsOf(Record record) {
    List<Object> values = new ArrayList<>();
    for (Field field : record.getClass().getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        field.setAccessible(true);
        try {
          values.add(field.get(record));
        } catch (IllegalAccessException e) {
          throw new AssertionError(e);
        }
      }
    }
    return values;
  }
}
