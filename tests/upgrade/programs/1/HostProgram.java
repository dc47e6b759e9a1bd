import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Future;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.server.SecureKeeperHooks;
import org.securekeeper.host.Counter;
import org.securekeeper.host.DataFolder;
import org.securekeeper.host.EntryPool;
import org.securekeeper.host.Fields;
import org.securekeeper.host.KeyFolder;
import org.securekeeper.host.Manifest;
import org.securekeeper.host.MaxBuffer;
import org.securekeeper.host.Ownership;
import org.securekeeper.host.Preflight;
import org.securekeeper.host.Provisioning;
import org.securekeeper.host.RecordWriter;
import org.securekeeper.host.Replica;
import org.securekeeper.host.SafeFiles;
import org.securekeeper.host.SealedKeys;
import org.securekeeper.host.ServerFile;
import org.securekeeper.host.Settings;
import org.securekeeper.host.Spelling;
import org.securekeeper.host.Wire;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Frame;
import org.securekeeper.jni.Images;
import org.securekeeper.offline.Keys;
import org.securekeeper.owner.Clients;
import org.securekeeper.owner.Delivery;
import org.securekeeper.owner.OwnerFolder;
import org.securekeeper.owner.Provisioner;
import org.securekeeper.owner.Secrets;

/** A program that embeds a replica: it starts one, inspects its files, and serves a connection. */
public final class HostProgram {
  public static void main(String[] arguments) {
    Script.run(arguments, HostProgram::run);
  }

  private static void run(Path folder, int port) throws Exception {
    MaxBuffer.raise();
    formats();
    Deployment deployment = Deployment.create(folder, port, null);
    ServerFile file = ServerFile.read(deployment.zooCfg());
    file.requireFreePorts();
    Script.say(
        "zoo.cfg",
        file.dataFolders().contains(deployment.data()),
        file.clientAddresses().get(0).getPort() == port,
        file.otherAddresses());
    Preflight checks = new Preflight(file);
    Script.say(
        "preflight",
        checks.settings().warmEnclaves(),
        checks.unusedSettings(),
        checks.dataFolders().equals(file.dataFolders()));

    Future<Replica> starting =
        Script.inBackground(() -> SecureKeeperHooks.start(deployment.zooCfg()));
    Keys keys;
    try (OwnerFolder owner = OwnerFolder.open(deployment.owner())) {
      Secrets secrets = owner.secrets(() -> null);
      Clients.add(owner, secrets, "ann", Duration.ofDays(1), folder.resolve("ann"));
      new Provisioner(Delivery.of(owner, secrets), Deployment.PRINT)
          .provision(owner.state().replicas.keySet(), false, Duration.ofSeconds(60));
      keys = new Keys(owner.state(), secrets, 1);
    }
    Replica replica = starting.get();
    replica.attachToZooKeeper();
    Script.say("started once", replica == SecureKeeperHooks.start(deployment.zooCfg()));

    sealedKeys(checks, replica, folder);
    converse(replica.provisioning());
    files(replica, keys.ownership(), folder);
    number(replica.counter(), keys, new Connection(replica, folder.resolve("ann")).serve());
  }

  private static void formats() throws IOException {
    HexFormat hex = HexFormat.of();
    byte[] fields =
        new Fields()
            .add(Fields.SERIAL, 7)
            .addOptional(99, new byte[] {1})
            .add(99, new byte[] {2})
            .toBytes();
    Script.say(
        "fields",
        hex.formatHex(fields),
        Fields.all(fields, 99).size(),
        new Manifest(fields).serial());
    byte[] message = Wire.message(Wire.STATUS, new byte[] {3});
    Script.say("wire", hex.formatHex(message), Wire.split(Wire.split(message).get(0)).size());
    Script.refused("a short message", IOException.class, () -> Wire.split(new byte[3]));
    Script.say("record", hex.formatHex(RecordWriter.serialize(new DeleteRequest("/\u00e9", 3))));
    Script.say("spelling", Spelling.closest("keydr", List.of("nativeDir", "keyDir")));

    Properties properties = new Properties();
    Settings s = Settings.from(properties, Path.of("/etc/zoo.cfg"));
    Script.say(
        "defaults",
        s.deployment(),
        s.keyDir(),
        s.nativeDir(),
        s.clientsPerEnclave(),
        s.warmEnclaves(),
        s.maxEnclaves(),
        s.maxHandshakes());
    properties.setProperty("zookeeper.securekeeper.keydr", "keys");
    Script.refused(
        "a misspelt setting",
        IOException.class,
        () -> Settings.from(properties, Path.of("/etc/zoo.cfg")));
  }

  private static void sealedKeys(Preflight checks, Replica replica, Path folder) throws Exception {
    Images images = checks.images();
    KeyFolder keyFolder = new KeyFolder(checks.settings().keyDir(), images);
    Enclaves enclaves = new Enclaves(images, keyFolder.machineKey());
    SealedKeys sealed = checks.keys(keyFolder, enclaves, warning -> Script.say("warned"));
    byte[] stored = Files.readAllBytes(keyFolder.sealedFile());
    Script.say(
        "sealed",
        Arrays.equals(sealed.encode(), stored),
        Arrays.equals(
            replica.provisioning().keys().counter(),
            SealedKeys.decode(stored).of(Images.Kind.COUNTER)));
    Manifest facts = sealed.facts();
    Script.say(
        "manifest",
        facts.serial(),
        facts.keyStates(),
        facts.ownership().keySet(),
        facts.certificateExpiry().isAfter(Instant.now()));
    Script.refused("a damaged file", IOException.class, () -> SealedKeys.decode(new byte[99]));

    KeyFolder other = new KeyFolder(folder.resolve("other-keys"), images);
    Script.say(
        "no keys",
        other.read(enclaves),
        checks.keys(other, enclaves, warning -> Script.say("warned")));
    other.write(sealed);
    Script.say("copied", other.read(enclaves).orElseThrow().facts().serial());
    converse(
        new Provisioning(
            enclaves,
            other,
            facts.ownership().deployment(),
            facts.ownership(),
            sealed,
            Runnable::run));
    takeSeats(enclaves, sealed, folder);
  }

  private static void takeSeats(Enclaves enclaves, SealedKeys sealed, Path folder)
      throws Exception {
    Settings twoSeats = new Settings(null, folder, null, 2, 0, 1, 8);
    EntryPool pool = new EntryPool(enclaves, twoSeats, Runnable::run, sealed.entry());
    EntryPool.Occupant occupant = (name, why) -> Script.say("evicted", name);
    EntryPool.Seat first = pool.take(occupant);
    EntryPool.Seat second = pool.take(occupant);
    Script.say(
        "seats",
        first.handle() != second.handle(),
        first.keep(),
        second.keep(),
        second.keep(),
        pool.inUse());
    Script.refused("a third seat", IOException.class, () -> pool.take(occupant));
    pool.load(sealed.entry());
    ByteBuf unopened =
        Frame.begin(ByteBufAllocator.DEFAULT.directBuffer(), Frame.TLS, first.handle(), 0);
    Script.say(
        "answer", Frame.readAll(first.exchange(unopened, 256)).stream().map(Frame::type).toList());
    Script.say("left", first.leave(false).length, second.leave(false).length, pool.inUse());
  }

  private static void converse(Provisioning provisioning) throws Exception {
    Provisioning.Conversation conversation = provisioning.begin(() -> "embedded");
    List<byte[]> status = ask(conversation, Wire.STATUS);
    Script.say(
        "status",
        new String(status.get(0), UTF_8),
        new Manifest(status.get(1)).serial(),
        new String(status.get(2), UTF_8));
    Script.say("nonsense", new String(ask(conversation, "dance").get(0), UTF_8));
    conversation.end();
  }

  private static List<byte[]> ask(Provisioning.Conversation conversation, String verb)
      throws Exception {
    byte[] answer = conversation.answer(Wire.join(List.of(verb.getBytes(UTF_8)))).get();
    return Wire.split(Wire.split(answer).get(0));
  }

  private static void files(Replica replica, Ownership ours, Path folder) throws IOException {
    Path data = folder.resolve("more-data");
    SafeFiles.createFolder(data, temporary -> DataFolder.writeMyId(temporary, 5));
    Script.say(
        "unclaimed",
        DataFolder.isMarked(data),
        DataFolder.ownership(data),
        Files.readAllLines(data.resolve("myid")));
    replica.claim(data);
    Script.say(
        "claimed",
        DataFolder.isMarked(data),
        DataFolder.ownership(data).orElseThrow().equals(ours));
    Script.refused(
        "other keys",
        IOException.class,
        () -> DataFolder.claim(data, new Ownership(ours.deployment(), 2)));
    SafeFiles.createPrivateDirectories(data.resolve("version-2"));
    SafeFiles.write(data.resolve("version-2/log.1"), new byte[1]);
    Script.say(
        "files", DataFolder.files(data, "log").size(), SafeFiles.parent(data).equals(folder));
    Script.refused("a full folder", IOException.class, () -> SafeFiles.requireEmpty(data));
    SafeFiles.deleteTree(data);
    Script.say("deleted", Files.notExists(data));
  }

  private static void number(Counter counter, Keys keys, CreateRequest pending) throws Exception {
    Counter.Node node = counter.number(pending.getPath(), pending.getData(), 7);
    String path = keys.path(false, node.path());
    Script.say("numbered", path, new String(keys.data(false, path, node.data()), UTF_8));
    Script.refused(
        "numbering twice",
        KeeperException.class,
        () -> counter.number(node.path(), node.data(), 8));
  }
}
