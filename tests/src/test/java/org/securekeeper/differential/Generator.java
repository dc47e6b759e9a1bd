package org.securekeeper.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.jute.Record;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.proto.AddWatchRequest;
import org.apache.zookeeper.proto.AuthPacket;
import org.apache.zookeeper.proto.CheckVersionRequest;
import org.apache.zookeeper.proto.CheckWatchesRequest;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.CreateTTLRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetACLRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.GetEphemeralsRequest;
import org.apache.zookeeper.proto.GetSASLRequest;
import org.apache.zookeeper.proto.MultiHeader;
import org.apache.zookeeper.proto.ReconfigRequest;
import org.apache.zookeeper.proto.RemoveWatchesRequest;
import org.apache.zookeeper.proto.SetACLRequest;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.SetWatches;
import org.apache.zookeeper.proto.SetWatches2;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.securekeeper.kit.RawClient;

/** Random requests of every kind, valid and not, over a tree small enough for them to collide. */
final class Generator {
  /** Every name, payload, user and password that can hold it does. */
  static final String CANARY = "CanaryQz";

  static final String SUPER = "root" + CANARY + ":super" + CANARY;
  static final List<String> PASSWORDS =
      List.of(
          "ann" + CANARY + ":one" + CANARY,
          "bob" + CANARY + ":two:" + CANARY,
          ":" + CANARY,
          CANARY,
          SUPER);
  static final int SESSIONS = 2;

  private static final String QUOTA = "/zookeeper/quota";
  private static final String BECOMES_INVALID_UTF8 = "\u00a7";
  private static final List<String> NAMES =
      List.of(
          CANARY,
          CANARY + "b",
          CANARY + "exactly!",
          "é名" + CANARY,
          CANARY + " x.~",
          CANARY.repeat(9),
          CANARY + "0000000001");
  private static final List<String> ODD_NAMES =
      List.of(
          "",
          ".",
          "..",
          "...",
          "zookeeper",
          "quota",
          "config",
          "~",
          "\0" + CANARY,
          CANARY + "\1",
          CANARY + "\u007f",
          CANARY + "\u009f",
          CANARY + "\u00a0",
          CANARY + "\ud7ff",
          CANARY + "\uf8ff",
          CANARY + "\uf900",
          CANARY + "\uffef",
          CANARY + "\ufff0",
          CANARY + "😀",
          CANARY + BECOMES_INVALID_UTF8);
  private static final int[] OPCODES = {
    1, 1, 1, 1, 1, 15, 15, 15, 19, 21, 2, 2, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 7, 8, 8, 9, 11, 12, 12,
    14, 14, 14, 22, 17, 18, 100, 101, 103, 104, 105, 106, 106, 107
  };

  private final Random random;
  private final List<String> created = new ArrayList<>(List.of("/" + CANARY));
  private List<String> paths;

  Generator(long seed) {
    random = new Random(seed);
  }

  static String digest(String password) {
    try {
      return DigestAuthenticationProvider.generateDigest(password);
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  List<Step> steps(int count) {
    return Stream.generate(this::step).limit(count).toList();
  }

  private Step step() {
    int opcode =
        oneIn(80)
            ? pick(
                Step.RECONNECT,
                OpCode.closeSession,
                OpCode.check,
                777,
                OpCode.deleteContainer,
                OpCode.reconfig,
                OpCode.sasl)
            : OPCODES[random.nextInt(OPCODES.length)];
    paths = new ArrayList<>();
    List<Record> records =
        opcode == OpCode.multi || opcode == OpCode.multiRead ? multi(opcode) : single(opcode);
    byte[] body = RawClient.encode(records.toArray(new Record[0]));
    for (int i = 0; i + 1 < body.length; i++) {
      body[i] = body[i] == (byte) 0xc2 && body[i + 1] == (byte) 0xa7 ? (byte) 0xff : body[i];
    }
    String description =
        records.stream().map(Transcript::describe).collect(Collectors.joining(" "));
    if (oneIn(opcode == OpCode.auth ? 200 : 25)) {
      int size = oneIn(2) ? random.nextInt(body.length + 1) : body.length + CANARY.length();
      int whole = body.length;
      body = Arrays.copyOf(body, size);
      if (size > whole) {
        System.arraycopy(CANARY.getBytes(UTF_8), 0, body, whole, size - whole);
      }
      description += " as " + size + " bytes, not " + whole;
    }
    return new Step(random.nextInt(SESSIONS), opcode, paths, body, description);
  }

  private List<Record> multi(int opcode) {
    List<Record> records = new ArrayList<>();
    for (int parts = random.nextInt(4); parts > 0; parts--) {
      boolean reads = opcode == OpCode.multiRead ^ oneIn(60);
      int type =
          oneIn(150) ? pick(3, 777) : reads ? pick(4, 8) : pick(1, 1, 15, 19, 21, 2, 5, 5, 13);
      records.add(new MultiHeader(type, false, -1));
      records.addAll(single(type));
    }
    records.add(new MultiHeader(-1, true, -1));
    return records;
  }

  private List<Record> single(int opcode) {
    Record record =
        switch (opcode) {
          case 1, 15, 19, 21 -> create(opcode);
          case 2 -> new DeleteRequest(subject(path()), version());
          case 3, 4, 8, 12 -> new GetDataRequest(subject(path()), oneIn(2));
          case 5 -> {
            String path = subject(path());
            yield new SetDataRequest(path, data(path), version());
          }
          case 6, 9, 104 -> new GetACLRequest(subject(path()));
          case 7 -> new SetACLRequest(subject(path()), acls(), version());
          case 13 -> new CheckVersionRequest(subject(path()), version());
          case 16 -> new ReconfigRequest("server.9=127.0.0.1:1:2", null, null, -1);
          case 17 -> new CheckWatchesRequest(path(), random.nextInt(7));
          case 18 -> new RemoveWatchesRequest(path(), random.nextInt(7));
          case 100 -> auth();
          case 101 -> new SetWatches(zxid(), list(this::path), list(this::path), list(this::path));
          case 102 -> new GetSASLRequest(new byte[] {1});
          case 103 -> new GetEphemeralsRequest(prefix());
          case 105 ->
              new SetWatches2(
                  zxid(),
                  list(this::path),
                  list(this::path),
                  list(this::path),
                  list(this::path),
                  list(this::path));
          case 106 -> new AddWatchRequest(path(), oneIn(20) ? 2 : random.nextInt(2));
          case 20, 777 -> new GetACLRequest("/" + CANARY);
          default -> null;
        };
    return record == null ? List.of() : List.of(record);
  }

  /** Stock's server dies of a negative TTL with a mode that has none, so that is left out. */
  private Record create(int opcode) {
    String path =
        subject(oneIn(6) ? path() : oneIn(8) ? quotaPath() : child(oneIn(3) ? "" : pick(created)));
    int flags =
        oneIn(30)
            ? random.nextInt(9)
            : opcode == 19 ? 4 : opcode == 21 ? pick(5, 6) : pick(0, 0, 0, 0, 1, 2, 3);
    if (path != null
        && path.startsWith("/")
        && path.length() < 200
        && !path.contains("/zookeeper_")) {
      created.add(
          flags == 2 || flags == 3 || flags == 6
              ? path + "%010d".formatted(random.nextInt(2))
              : path);
    }
    return opcode == 21
        ? new CreateTTLRequest(
            path,
            data(path),
            acls(),
            flags,
            !oneIn(15) ? 3_600_000 : flags == 5 || flags == 6 ? -1 : 0)
        : new CreateRequest(path, data(path), acls(), flags);
  }

  private Record auth() {
    return oneIn(25)
        ? new AuthPacket(
            0, pick("unknown", "digest", null), oneIn(2) ? null : PASSWORDS.get(0).getBytes(UTF_8))
        : oneIn(6)
            ? new AuthPacket(0, pick("ip", "x509"), new byte[0])
            : new AuthPacket(
                0,
                "digest",
                (oneIn(12) ? pick(PASSWORDS) : PASSWORDS.get(random.nextInt(2))).getBytes(UTF_8));
  }

  private String subject(String path) {
    paths.add(path);
    return path;
  }

  private String child(String parent) {
    return parent + "/" + (oneIn(14) ? pick(ODD_NAMES) : pick(NAMES));
  }

  private String quotaPath() {
    return QUOTA
        + "/"
        + NAMES.get(random.nextInt(2))
        + pick("", "/zookeeper_limits", "/zookeeper_stats");
  }

  private String path() {
    return switch (random.nextInt(30)) {
      case 0 -> pick("/", "/", "", null, CANARY, CANARY + "/" + CANARY, "//", "//" + CANARY);
      case 1 -> pick("/", "/zookeeper", "/zookeeper/config", QUOTA, "/zookeeper/" + CANARY);
      case 2 -> quotaPath();
      case 3, 4 -> child(pick(created));
      case 5, 6, 7, 8, 9 -> child("");
      default ->
          created.get(random.nextInt(oneIn(2) ? created.size() : Math.min(created.size(), 12)));
    };
  }

  private String prefix() {
    String path = pick(created);
    return oneIn(3)
        ? pick("/", "", " / ", "//", null)
        : path.substring(
            0,
            path.offsetByCodePoints(0, random.nextInt(path.codePointCount(0, path.length()) + 1)));
  }

  /** Stock's server dies on a quota value that it cannot parse, so those are always good. */
  private byte[] data(String path) {
    if (path != null && path.matches("(?s).*/zookeeper_(limits|stats)")) {
      return pick("count=2,bytes=-1", "count=-1,bytes=-1=;countHardLimit=3").getBytes(UTF_8);
    }
    if ("/zookeeper/config".equals(path)) {
      return "clear by design".getBytes(UTF_8);
    }
    return oneIn(8)
        ? null
        : oneIn(8)
            ? new byte[0]
            : (CANARY.repeat(1 + random.nextInt(oneIn(30) ? 300 : 3)) + random.nextInt(100))
                .getBytes(UTF_8);
  }

  private List<ACL> acls() {
    return oneIn(5)
        ? list(() -> new ACL(oneIn(2) ? 31 : random.nextInt(32), id()))
        : List.of(new ACL(31, new Id("world", "anyone")));
  }

  private Id id() {
    return switch (random.nextInt(10)) {
      case 0 -> new Id("auth", pick("", null, PASSWORDS.get(0)));
      case 1 -> new Id("ip", pick("127.0.0.1", "127.0.0.0/8", "192.0.2.1", "no address"));
      case 2 -> new Id("x509", pick("CN=dev", "CN=other", "no name"));
      case 3 ->
          new Id(
              pick("unknown", null, "digest"),
              pick(
                  null,
                  CANARY,
                  CANARY + ":",
                  ":" + CANARY,
                  CANARY + ":x",
                  CANARY + ":b::",
                  "a:b:c",
                  ""));
      case 4, 5, 6 -> new Id("digest", digest(pick(PASSWORDS)));
      default -> new Id("world", oneIn(20) ? "someone" : "anyone");
    };
  }

  private <T> List<T> list(Supplier<T> element) {
    return oneIn(40)
        ? null
        : Stream.generate(element).limit(random.nextInt(4)).collect(Collectors.toList());
  }

  private long zxid() {
    return oneIn(2) ? 0 : Long.MAX_VALUE;
  }

  private int version() {
    return oneIn(4) ? random.nextInt(3) : -1;
  }

  private boolean oneIn(int n) {
    return random.nextInt(n) == 0;
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
