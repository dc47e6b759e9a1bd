package org.securekeeper.chaos;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.zookeeper.data.Stat;
import org.securekeeper.kit.Product;

/** What the clients were told, and whether that can be true. */
final class History {
  /** As tests/chaos/checker reads it. */
  record Write(String register, int expected, String outcome, int version, long start, long end) {}

  record Node(String data, Stat stat) {}

  final Queue<Write> writes = new ConcurrentLinkedQueue<>();

  /** The data of each acknowledged sequential create. */
  final Map<String, String> queued = new ConcurrentHashMap<>();

  /** Items that a client has tried to delete, and those whose delete was acknowledged. */
  final Set<String> claimed = ConcurrentHashMap.newKeySet();

  final Set<String> consumed = ConcurrentHashMap.newKeySet();

  /** By zxid, the number of the lock under which a write was made. */
  final SortedMap<Long, String> fenced = new ConcurrentSkipListMap<>();

  /** What a client could see at once to be wrong. */
  final Queue<String> faults = new ConcurrentLinkedQueue<>();

  private final Map<String, String> values = new ConcurrentHashMap<>();

  /** One version of a register has one value, whoever wrote or read it. */
  void saw(String register, int version, String value) {
    String other = values.putIfAbsent(register + "@" + version, value);
    if (other != null && !other.equals(value)) {
      faults.add("two values at version %d of %s".formatted(version, register));
    }
  }

  static Product.Result linearize(Iterable<Write> writes, Path file) throws Exception {
    ObjectMapper json = new ObjectMapper();
    List<String> lines = new ArrayList<>();
    for (Write write : writes) {
      lines.add(json.writeValueAsString(write));
    }
    ProcessBuilder checker = Product.process(Product.ROOT.resolve("build/chaos/checker"));
    return Product.run(checker.redirectInput(Files.write(file, lines).toFile()));
  }

  /** All that is wrong, given the tree as it is at the end. */
  List<String> audit(Map<String, Node> tree) {
    List<String> wrong = new ArrayList<>(faults);
    for (Write write : writes) {
      Node node = tree.get(write.register());
      if (write.outcome().equals("ok")
          && (node == null || node.stat().getVersion() < write.version())) {
        wrong.add("lost version %d of %s".formatted(write.version(), write.register()));
      }
    }
    tree.forEach(
        (path, node) -> {
          if (!values
              .getOrDefault(path + "@" + node.stat().getVersion(), node.data())
              .equals(node.data())) {
            wrong.add("changed " + path);
          }
        });
    queued.forEach(
        (path, data) -> {
          Node node = tree.get(path);
          if (node == null ? !claimed.contains(path) : !node.data().equals(data)) {
            wrong.add("lost " + path);
          }
        });
    consumed.stream().filter(tree::containsKey).forEach(path -> wrong.add("came back: " + path));
    List<String> holders = List.copyOf(fenced.values());
    if (!holders.stream().sorted().toList().equals(holders)) {
      wrong.add("a lock's holder wrote after a later one");
    }
    return wrong;
  }
}
