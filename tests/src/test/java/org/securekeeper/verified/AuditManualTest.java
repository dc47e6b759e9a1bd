package org.securekeeper.verified;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.verified.Past.*;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.junit.jupiter.api.Test;
import org.securekeeper.kit.Product;

/** Runs the commands of docs/audit.md, and compares what they print with what the page shows. */
class AuditManualTest extends OneReplica {
  private static final Pattern COMMAND =
      Pattern.compile("(?m)^(?:\\$ )?securekeeper (.*)\n((?:(?!\\$ |securekeeper |```).*\n)*)");

  /** What differs from run to run. */
  private static final String VARIES =
      "20\\d\\d-[\\d:.TZ-]+\\??|0x\\p{XDigit}+|(?<=sha256:|securekeeper/)\\p{XDigit}+|(?<=all )\\d+|(?<=Z by ).*";

  private final Map<String, String> real = new LinkedHashMap<>();

  private static List<String> alike(String output) {
    return output.replaceAll(VARIES, "_").replaceAll(" +", " ").lines().toList();
  }

  private void run(MatchResult command) throws Exception {
    List<Object> words = new ArrayList<>();
    for (String word : command.group(1).split(" ")) {
      for (var example : real.entrySet()) {
        word =
            word.matches("(.*/)?" + example.getKey() + "(/.*)?")
                ? word.replace(example.getKey(), example.getValue())
                : word;
      }
      words.add(word);
    }
    String output = Product.run(Product.command(words.toArray()).directory(folder.toFile())).ok();
    if (!command.group(2).isEmpty()) {
      assertThat(alike(output)).as(command.group(1)).containsSubsequence(alike(command.group(2)));
    }
  }

  @Test
  void thePageLeadsFromTheQuestionToItsAnswer() throws Exception {
    start();
    String page = Product.read(Product.ROOT.resolve("docs/audit.md"));
    Files.writeString(
        folder.resolve("rules.txt"), page.replaceAll("(?s).*?```policy\n(.*?)```.*", "$1"));
    Files.writeString(folder.resolve("password.txt"), "tr0ub4dor");
    List<MatchResult> commands = COMMAND.matcher(page).results().toList();
    assertThat(commands).hasSize(9);
    for (MatchResult command : commands.subList(0, 2)) {
      run(command);
    }
    try (ZooKeeper deployer = connect("deployer");
        ZooKeeper billing = connect("billing");
        ZooKeeper intern = connect("intern")) {
      write(deployer, "/secrets", "");
      deployer.create("/secrets/db", bytes("hunter2"), OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
      Stat stat = deployer.setData("/secrets/db", bytes("tr0ub4dor"), 0);
      real.putAll(Map.of("0x100000007", hex(stat.getCzxid()), "0x10000000a", hex(stat.getMzxid())));
      billing.getData("/secrets/db", false, null);
      errorOf(() -> intern.getData("/secrets/db", false, null));
    }
    real.putAll(Map.of("data", data().toString(), "zk1:2181", ours.connectString()));
    real.putAll(Map.of("2027-03-01", "2020-01-01", "2027-03-08", "2100-01-01"));
    for (MatchResult command : commands.subList(2, commands.size())) {
      run(command);
    }
  }

  private ZooKeeper connect(String name) throws Exception {
    real.put(name, "client-" + name);
    return ours.addClient(name).connect(ours.connectString());
  }
}
