package org.securekeeper.history.internal.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.BinaryOutputArchive;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.DataTree;
import org.junit.jupiter.api.Test;
import org.securekeeper.history.internal.tenants.QuotaNodes;

class TenantTreeTest {
  private static final String MIRROR = "/zookeeper/quota/a";

  private static void make(DataTree tree, String path, byte[] data, List<ACL> acl)
      throws Exception {
    tree.createNode(path, data, acl, 0, -1, 1, 1);
  }

  private static TenantTree reloaded(TenantTree tree) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (ExactSnapshot snapshot = tree.freeze()) {
      snapshot.write(BinaryOutputArchive.getArchive(out));
    }
    TenantTree read = new TenantTree();
    read.deserialize(
        BinaryInputArchive.getArchive(new ByteArrayInputStream(out.toByteArray())), "tree");
    return read;
  }

  @Test
  void itsSizeDependsOnlyOnWhatItHolds() throws Exception {
    Random random = new Random(17);
    TenantTree tree = new TenantTree();
    String stats = MIRROR + "/zookeeper_stats";
    make(tree, "/a", null, OPEN_ACL_UNSAFE);
    make(tree, MIRROR, null, OPEN_ACL_UNSAFE);
    make(tree, MIRROR + "/zookeeper_limits", "count=5".getBytes(UTF_8), OPEN_ACL_UNSAFE);
    make(tree, stats, new byte[0], OPEN_ACL_UNSAFE);
    for (int step = 0; step < 300; step++) {
      String path = (random.nextBoolean() ? "/a/" : "/") + random.nextInt(5);
      byte[] data = random.nextInt(5) == 0 ? null : new byte[random.nextInt(2000)];
      List<ACL> acl =
          List.of(new ACL(random.nextInt(3), new Id("digest", "x".repeat(random.nextInt(9)))));
      if (tree.getNode(path) == null) {
        make(tree, path, data, acl);
      } else {
        switch (random.nextInt(4)) {
          case 0 -> tree.deleteNode(path, 1);
          case 1 -> tree.setACL(random.nextBoolean() ? "/" : path, acl, 1);
          case 2 -> tree.setData(random.nextBoolean() ? "/" : path, data, 1, 1, 1);
          default -> {
            tree.deleteNode(stats, 1);
            make(tree, stats, new byte[0], acl);
          }
        }
      }
      assertThat(tree.bytes()).as("after step %d", step).isEqualTo(reloaded(tree).bytes());
    }
  }

  @Test
  void itCountsDescendantsAsStockDoes() throws Exception {
    DataTree stock = new DataTree();
    TenantTree tree = new TenantTree();
    List<String> paths = List.of("/a", "/a/b", "/a/b/c", "/a/bb", "/ab");
    for (String path : paths) {
      make(stock, path, null, OPEN_ACL_UNSAFE);
      make(tree, path, null, OPEN_ACL_UNSAFE);
    }
    for (String path :
        Stream.concat(paths.stream(), Stream.of("", "/", "/zookeeper", "/absent")).toList()) {
      assertThat(tree.getAllChildrenNumber(path))
          .as(path)
          .isEqualTo(stock.getAllChildrenNumber(path));
    }
  }

  @Test
  void itLoadsWithAQuotaThatStockCannotSetUp() throws Exception {
    TenantTree tree = new TenantTree();
    String limits = "/zookeeper/quota/zookeeper_limitsAAAA/zookeeper_limits";
    make(tree, "/zookeeper/quota/zookeeper_limitsAAAA", null, OPEN_ACL_UNSAFE);
    make(tree, limits, null, OPEN_ACL_UNSAFE);
    assertThat(QuotaNodes.isBearable(limits)).isFalse();
    assertThat(reloaded(tree).getNode(limits)).isNotNull();
  }

  @Test
  void itFindsAnAclWithoutComparingItToAllThatShareItsHash() throws Exception {
    int[] compared = {0};
    TenantTree tree = new TenantTree();
    for (int i = 0; i < 1000; i++) {
      ACL entry =
          new ACL(i, Ids.ANYONE_ID_UNSAFE) {
            @Override
            public int hashCode() {
              return 0;
            }

            @Override
            public boolean equals(Object other) {
              compared[0]++;
              return super.equals(other);
            }
          };
      make(tree, "/" + i, null, List.of(entry));
    }
    assertThat(tree.aclCacheSize()).isEqualTo(1000);
    assertThat(compared[0]).isLessThan(20_000);
  }
}
