package org.securekeeper.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;

/**
 * YCSB on ZooKeeper's own client: a table is a path, and a record a child that holds all its
 * fields. YCSB's core would only count an error, so here one is thrown, and fails the run.
 */
final class YcsbBinding extends DB {
  private interface Call {
    void run() throws IOException, InterruptedException, KeeperException;
  }

  private final ZooKeeper zk;

  YcsbBinding(ZooKeeper zk) {
    this.zk = zk;
  }

  private static Status must(Call call) {
    try {
      call.run();
      return Status.OK;
    } catch (IOException | InterruptedException | KeeperException e) {
      throw new IllegalStateException("a YCSB operation failed", e);
    }
  }

  /** An insert that one replica has acknowledged may not have reached the reader's yet. */
  private Map<String, ByteIterator> fetch(String path)
      throws IOException, InterruptedException, KeeperException {
    byte[] data;
    try {
      data = zk.getData(path, false, null);
    } catch (KeeperException.NoNodeException behind) {
      zk.sync(path);
      data = zk.getData(path, false, null);
    }
    Map<String, ByteIterator> record = new HashMap<>();
    for (byte[] field : WireReader.split(data, Integer.MAX_VALUE)) {
      List<byte[]> pair = WireReader.split(field, 2);
      record.put(new String(pair.get(0), UTF_8), new ByteArrayByteIterator(pair.get(1)));
    }
    return record;
  }

  private static byte[] encode(Map<String, ByteIterator> record) {
    List<byte[]> fields = new ArrayList<>();
    record.forEach(
        (name, value) ->
            fields.add(WireWriter.join(List.of(name.getBytes(UTF_8), value.toArray()))));
    return WireWriter.join(fields);
  }

  @Override
  public Status read(
      String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
    return must(
        () -> {
          result.putAll(fetch(table + "/" + key));
          result.keySet().removeIf(name -> fields != null && !fields.contains(name));
        });
  }

  @Override
  public Status update(String table, String key, Map<String, ByteIterator> values) {
    return must(
        () -> {
          Map<String, ByteIterator> record = fetch(table + "/" + key);
          record.putAll(values);
          zk.setData(table + "/" + key, encode(record), -1);
        });
  }

  @Override
  public Status insert(String table, String key, Map<String, ByteIterator> values) {
    return must(
        () ->
            zk.create(
                table + "/" + key,
                encode(values),
                ZooDefs.Ids.OPEN_ACL_UNSAFE,
                CreateMode.PERSISTENT));
  }

  @Override
  public Status delete(String table, String key) {
    return must(() -> zk.delete(table + "/" + key, -1));
  }

  @Override
  @SuppressWarnings("NonApiType") // YCSB's signature
  public Status scan(
      String table,
      String start,
      int count,
      Set<String> fields,
      Vector<HashMap<String, ByteIterator>> result) {
    return Status.NOT_IMPLEMENTED; // ZooKeeper has no ordered scan, so there is no workload E
  }
}
