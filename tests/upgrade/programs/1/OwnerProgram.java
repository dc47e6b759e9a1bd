import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.server.SecureKeeperHooks;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;
import org.securekeeper.attest.Claims;
import org.securekeeper.host.Fields;
import org.securekeeper.host.Manifest;
import org.securekeeper.host.Wire;
import org.securekeeper.jni.Cipher;
import org.securekeeper.offline.Codec;
import org.securekeeper.offline.Conversion;
import org.securekeeper.offline.Database;
import org.securekeeper.offline.Keys;
import org.securekeeper.offline.Revealer;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Bundle;
import org.securekeeper.owner.ClientCas;
import org.securekeeper.owner.ClientFolder;
import org.securekeeper.owner.Clients;
import org.securekeeper.owner.Crypto;
import org.securekeeper.owner.Delivery;
import org.securekeeper.owner.Link;
import org.securekeeper.owner.OwnerFolder;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.Provisioner;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.ServerCa;
import org.securekeeper.owner.Setting;
import org.securekeeper.owner.State;
import org.securekeeper.owner.TextFiles;
import org.securekeeper.policy.Judge;
import org.securekeeper.policy.Policy;
import org.securekeeper.policy.Right;

/** An owner's own tool: it sets a deployment up, provisions it, and rekeys its data. */
public final class OwnerProgram {
  private static final String POLICY = "/app/** all: cn(\"ann\") and size <= 100\n";

  public static void main(String[] arguments) {
    Script.run(arguments, OwnerProgram::run);
  }

  private static void run(Path folder, int port) throws Exception {
    String passphrase = HexFormat.of().formatHex(Crypto.random(8));
    Script.say("exists", OwnerFolder.exists(folder.resolve("owner")));
    Deployment deployment = Deployment.create(folder, port, passphrase);
    Script.inBackground(
        () -> {
          SecureKeeperHooks.start(deployment.zooCfg());
          QuorumPeerMain.main(new String[] {deployment.zooCfg().toString()});
          return null;
        });
    Secrets secrets;
    try (OwnerFolder owner = OwnerFolder.open(deployment.owner())) {
      secrets = owner.secrets(() -> passphrase);
      decide(owner, secrets, folder);
    }
    try (OwnerFolder owner = OwnerFolder.open(deployment.owner())) {
      describe("reopened", owner.state());
      judge(owner.state(), Pem.leaf(folder.resolve("ann/cert.pem")));
      provision(owner, secrets, deployment.address(), folder.resolve("ann"));
      deliverByHand(owner.state(), secrets, deployment.address());
      rekey(owner.state(), secrets, deployment.data(), folder);
      owner.save();
    }
    try (OwnerFolder owner = OwnerFolder.open(deployment.owner())) {
      describe("in the end", owner.state());
    }
  }

  private static void describe(String when, State state) {
    Script.say(when, state.format, state.insecurePlatform, state.settings, state.policy);
    Script.say("keys", state.keySet(), state.firstKeys, state.writeKey, state.newestKey);
    Script.say("counts", state.serial, state.generation, state.measurements.size());
    state.clients.forEach(client -> Script.say("client", client.name(), client.revoked()));
    state.replicas.values().forEach(OwnerProgram::describe);
  }

  private static void describe(State.Replica r) {
    Script.say(
        "replica",
        r.names,
        r.serial,
        r.generation,
        r.newestKey,
        r.manifestHash.length,
        r.renewAt > 0);
  }

  /** Changes through fields and through methods take turns, and all of them must be saved. */
  private static void decide(OwnerFolder owner, Secrets secrets, Path folder) throws Exception {
    State state = owner.state();
    byte[] firstCa = state.serverCa;
    ServerCa.replace(state, secrets);
    Script.say(
        "server CA", Arrays.equals(firstCa, state.serverCa), state.laterServerCaKey.length > 0);
    X509Certificate published = Pem.certificates(owner.publishServerCa()).get(0);
    Script.say("published", Arrays.equals(published.getEncoded(), state.serverCa));
    state.policy = TextFiles.read(Files.writeString(folder.resolve("policy"), POLICY));
    List<State.Client> clients = state.clients;
    for (String name : List.of("ann", "bob", "eve")) {
      Clients.add(owner, secrets, name, Duration.ofDays(1), folder.resolve(name));
    }
    state.measurements.add("00".repeat(32));
    Clients.revoke(state, "bob");
    Clients.revoke(state, Pem.leaf(folder.resolve("eve/cert.pem")));
    Script.refused("an unknown client", IOException.class, () -> Clients.revoke(state, "nobody"));
    Script.say(
        "live", state == owner.state(), clients.stream().map(State.Client::revoked).toList());
    state.generation += 10;
    Setting.named("certificateDays").set(state, "7");
    Script.refused(
        "a bad value", IOException.class, () -> Setting.CERTIFICATE_DAYS.set(state, "0"));
    Script.say(
        "setting",
        Setting.CERTIFICATE_DAYS,
        Setting.CERTIFICATE_DAYS.get(state),
        Setting.valueOf("CLEAR_SCHEMES").list(state));
    state.replicas.values().forEach(replica -> replica.names.add("zk.example.org"));
    describe("decided", state);
    owner.save();

    X509Certificate ca = Pem.certificate(state.clientCas.get(0));
    ClientCas.requireUsable(ca);
    Path caKey =
        Files.write(folder.resolve("ca-key.pem"), Pem.encode("PRIVATE KEY", secrets.clientCaKey()));
    Script.say(
        "client CA",
        ClientCas.mayCertifyHosts(ca),
        ClientCas.isKeyOf(ca, Pem.privateKey(caKey)),
        ClientCas.isKeyOf(ca, Crypto.newP256().getPrivate()));
  }

  private static void judge(State state, X509Certificate ann) throws Exception {
    Policy policy = Policy.parse(state.policy);
    Policy.Rule rule = policy.rules().get(0);
    Script.say("rule", rule.line(), rule.names(), rule.andBelow(), rule.rights() == Right.ALL.bits);
    Script.say("table", HexFormat.of().formatHex(policy.table()), policy.nextChange(Instant.now()));
    Script.refused("a bad policy", IOException.class, () -> Policy.parse("/app fly: anyone"));
    Judge judge = new Judge(Deployment.images(), Instant.now());
    judge.load(policy).close();
    for (int size : List.of(100, 101)) {
      var demand = new Cipher.Demand("/app/x", false, Right.WRITE.bits, size, false, false);
      Judge.Verdict verdict = judge.explain(policy, ann.getEncoded(), demand);
      Script.say("verdict", Right.WRITE, verdict.allowed(), verdict.reasons().size());
    }
  }

  private static void provision(OwnerFolder owner, Secrets secrets, Address address, Path ann)
      throws Exception {
    State state = owner.state();
    State.Replica replica = state.replicas.get(address.toString());
    Set<String> all = state.replicas.keySet();
    Delivery delivery = Delivery.of(owner, secrets);
    Provisioner provisioner = new Provisioner(delivery, Deployment.PRINT);
    Script.say("delivery", delivery.owner() == owner, Delivery.policy(state).measurements().size());
    Script.say("lagging", provisioner.lagging().size());
    Script.say("provisioned", provisioner.provision(all, false, Duration.ofSeconds(60)));
    describe(replica);
    write(address, ann);

    state.stageNewKey();
    Delivery.Receipt receipt = delivery.deliver(address, replica);
    Script.say(
        "first phase", receipt.serial(), receipt.writeKey(), state.serial, provisioner.lagging());
    describe(replica);
    Script.say("second phase", provisioner.provision(all, true, Duration.ZERO), state.writeKey);
    Script.say("nothing is due", provisioner.provision(all, true, Duration.ZERO), state.serial);
    state.insecurePlatform = false;
    Provisioner strict = new Provisioner(Delivery.of(owner, secrets), Deployment.PRINT);
    Script.say("without proof", strict.provision(all, false, Duration.ZERO));
    state.insecurePlatform = true;
  }

  private static void write(Address address, Path ann) throws Exception {
    ZKClientConfig config = new ZKClientConfig();
    ClientFolder.read(ann)
        .forEach((name, value) -> config.setProperty((String) name, (String) value));
    Script.say("escaped", ClientFolder.escape(Path.of("a\\b")));
    CountDownLatch connected = new CountDownLatch(1);
    try (ZooKeeper client =
        new ZooKeeper(
            address.toString(),
            30_000,
            event -> {
              if (event.getState() == KeeperState.SyncConnected) {
                connected.countDown();
              }
            },
            config)) {
      connected.await();
      client.create(
          "/app", "a secret".getBytes(UTF_8), ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
      Script.refused(
          "past the policy",
          KeeperException.NoAuthException.class,
          () -> client.setData("/app", new byte[101], -1));
    }
  }

  /** A bundle with a field of the caller's own, which the replica must then show. */
  private static void deliverByHand(State state, Secrets secrets, Address address)
      throws Exception {
    try (Link link = new Link(address)) {
      Script.refused("an unknown verb", Link.Refused.class, () -> link.ask(0, "dance"));
      byte[] before = link.ask(4, Wire.STATUS).get(0);
      List<byte[]> answer = link.ask(4, Wire.CHALLENGE, state.deployment(), Crypto.random(32));
      state.serial += 10;
      Bundle entry =
          new Bundle(state, secrets, Claims.parse(answer.get(0)), new byte[0], Instant.now());
      Bundle counter =
          new Bundle(state, secrets, Claims.parse(answer.get(2)), new byte[0], Instant.now());
      Script.say(
          "chained",
          entry == entry.withServer(Fields.find(before, Fields.CERTIFICATE).orElseThrow()));
      entry.manifest().addOptional(4711, "ours".getBytes(UTF_8));
      link.ask(0, Wire.INSTALL, entry.deliver(), counter.deliver());
      byte[] after = link.ask(4, Wire.STATUS).get(0);
      Script.say("in force", new Manifest(after).serial(), new Manifest(after).keyStates());
      Script.say(
          "fields",
          Fields.all(after, Fields.REVOKED).size(),
          new String(Fields.find(after, 4711).orElseThrow(), UTF_8));
    }
    Script.say("offline", Fields.all(Bundle.offline(state, secrets, 1), Fields.PAYLOAD_KEY).size());
  }

  private static void rekey(State state, Secrets secrets, Path data, Path folder) throws Exception {
    Keys old = new Keys(state, secrets, Database.requireEncrypted(data).keySet());
    state.replaceAllKeys();
    Keys fresh = new Keys(state, secrets, state.keySet());
    Database source = Database.load(data, data);
    Path rekeyed = Files.createDirectory(folder.resolve("rekeyed"));
    new Conversion(source, old, fresh).write(rekeyed, fresh.ownership(), source.zxid(), 0);
    Script.say(
        "rekeyed", source.size(), Database.requireEncrypted(rekeyed).equals(fresh.ownership()));

    Database database = Database.load(rekeyed, rekeyed);
    Set<String> seen = new TreeSet<>();
    Codec spy =
        new Codec() {
          @Override
          public String path(boolean encode, String path) {
            seen.add(path);
            return path;
          }
        };
    new Conversion(database, fresh, spy).rehearse();
    Script.say("a codec of our own", seen, Codec.NONE.path(true, "/app"));
    Script.refused(
        "the wrong keys", IOException.class, new Conversion(database, old, Codec.NONE)::rehearse);
    database.walk(
        (stored, node) -> {
          if (stored.equals(fresh.cipher().encryptPath("/app"))) {
            Script.say(
                "node",
                new String(fresh.data(false, "/app", node.getData()), UTF_8),
                fresh.acl(false, database.tree().getACL(node)).size());
          }
        });
    Revealer revealer = Revealer.of(state, secrets);
    Script.say(
        "revealed",
        revealer.keySets().size(),
        revealer.path(old.path(true, "/app/x")),
        revealer.reveal("at " + fresh.path(true, "/app") + "."));
  }
}
