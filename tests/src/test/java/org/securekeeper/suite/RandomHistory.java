package org.securekeeper.suite;

import static org.apache.zookeeper.ZooDefs.Ids.CREATOR_ALL_ACL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;

/** Seeded writes of every kind, on so few names that many of them fail. */
final class RandomHistory {
  private static final List<String> NAMES = List.of("a", "b", "c", "größe 名");

  private final Random random;

  RandomHistory(long seed) {
    random = new Random(seed);
  }

  void write(ZooKeeper zk, int steps) throws InterruptedException {
    zk.addAuthInfo("digest", MigrationTest.PASSWORD);
    for (int i = 0; i < steps; i++) {
      try {
        step(zk);
      } catch (KeeperException refused) {
        // That is in the log too, as an error.
      }
    }
  }

  private void step(ZooKeeper zk) throws KeeperException, InterruptedException {
    switch (random.nextInt(7)) {
      case 0, 1 -> {
        CreateMode mode = mode();
        zk.create(path(), data(), acl(), mode, new Stat(), ttl(mode));
      }
      case 2 -> zk.create(path(), data(), acl(), CreateMode.PERSISTENT);
      case 3 -> zk.setData(random.nextInt(8) == 0 ? "/" : path(), data(), -1);
      case 4 -> zk.setACL(path(), acl(), -1);
      case 5 -> zk.delete(path(), -1);
      default -> {
        List<Op> parts = new ArrayList<>();
        for (int count = 1 + random.nextInt(3); count > 0; count--) {
          parts.add(part());
        }
        zk.multi(parts);
      }
    }
  }

  private Op part() {
    CreateMode mode = mode();
    return switch (random.nextInt(5)) {
      case 0 -> Op.check(path(), -1);
      case 1 -> Op.setData(path(), data(), -1);
      case 2 -> Op.delete(path(), -1);
      default -> Op.create(path(), data(), acl(), mode, ttl(mode));
    };
  }

  private CreateMode mode() {
    return CreateMode.values()[random.nextInt(CreateMode.values().length)];
  }

  private static long ttl(CreateMode mode) {
    return mode.isTTL() ? 3_600_000 : -1;
  }

  private String path() {
    String name = "/" + NAMES.get(random.nextInt(NAMES.size()));
    return random.nextInt(3) == 0 ? name + path() : name;
  }

  private byte[] data() {
    byte[] data = new byte[random.nextInt(4) * 40];
    random.nextBytes(data);
    return random.nextInt(5) == 0 ? null : data;
  }

  private List<ACL> acl() {
    return random.nextBoolean() ? OPEN_ACL_UNSAFE : CREATOR_ALL_ACL;
  }
}
