package org.securekeeper.kit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The machines of a walk-through. Each has a folder, and host N has the address 127.0.0.N. */
public final class Machines implements AutoCloseable {
  /** In the place of a host's number. */
  private static final int OWNER = 0;

  private static final int ALICE = 11;
  private static final int BOB = 12;
  private static final int CAROL = 13;
  private static final int CAROL_ANEW = 14;
  private static final int KEY_SERVICE = 15;
  private static final Map<Integer, String> MEMBERS =
      Map.of(ALICE, "alice", BOB, "bob", CAROL, "carol", CAROL_ANEW, "carol");

  private static final Pattern BLOCK = Pattern.compile("(?s)```sh\n# On ([^\n]*)\n(.*?)```");
  private static final Pattern FOREGROUND = Pattern.compile("securekeeper\"? (server?|witness) ");

  /** Commands of the manual, and where it says to run them. */
  public record Block(String where, String script) {}

  private final int port = Ports.block();

  /** What the commands that have ended printed. */
  public final StringBuilder output = new StringBuilder();

  /** Further variables, for every machine. */
  public final Map<String, String> variables = new HashMap<>();

  private final Path folder;
  private final Path programs;
  private final Map<Integer, Process> servers = new HashMap<>();

  /** {@code programs} is put on the PATH. If it is relative, each machine has its own. */
  public Machines(Path folder, Path programs) throws IOException {
    this.folder = folder;
    this.programs = programs;
    Files.createDirectory(shared());
  }

  public static List<Block> blocksOf(String page) {
    return BLOCK
        .matcher(Product.read(Product.ROOT.resolve(page)))
        .results()
        .map(one -> new Block(one.group(1), one.group(2)))
        .toList();
  }

  public static List<Integer> named(String where) {
    return switch (where) {
      case "the owner's machine" -> List.of(OWNER);
      case "one host" -> List.of(1);
      case "each host" -> List.of(1, 2, 3);
      case "the new host" -> List.of(4);
      case "each new host" -> List.of(5, 6, 7);
      case "each member's machine" -> List.of(ALICE, BOB, CAROL);
      case "Alice's machine" -> List.of(ALICE);
      case "Bob's machine" -> List.of(BOB);
      case "Carol's machine" -> List.of(CAROL);
      case "Carol's new machine" -> List.of(CAROL_ANEW);
      case "Alice's and Bob's machines" -> List.of(ALICE, BOB);
      case "Bob's and Carol's machines" -> List.of(BOB, CAROL);
      case "the key service's machine" -> List.of(KEY_SERVICE);
      case "every machine" -> List.of(OWNER, 4, 1, 2, 3);
      default -> throw new AssertionError("no such machine: " + where);
    };
  }

  public Path shared() {
    return folder.resolve("shared");
  }

  public Path home(int machine) {
    return folder.resolve(machine == OWNER ? "owner" : "host-" + machine);
  }

  /** A server is left running, in the place of that machine's last. */
  public void run(int machine, String script) throws Exception {
    if (FOREGROUND.matcher(script).find()) {
      stop(machine);
      servers.put(
          machine,
          Product.start(shell(machine, script), folder.resolve("server-" + machine + ".log")));
    } else {
      output.append(Product.run(shell(machine, script)).ok());
    }
  }

  private ProcessBuilder shell(int machine, String script) throws IOException {
    Path home = Files.createDirectories(home(machine));
    ProcessBuilder shell = Product.process("sh", "-euc", script).directory(home.toFile());
    Map<String, String> environment = shell.environment();
    environment.put("PATH", home.resolve(programs) + ":" + environment.get("PATH"));
    environment.put("SECUREKEEPER_PASSPHRASE", "for machine " + machine);
    environment.put("NAME", MEMBERS.getOrDefault(machine, ""));
    if (programs.equals(Product.DIST.resolve("bin"))) {
      environment.put("SECUREKEEPER_JVM_FLAGS", Build.TODAY.jvmFlags());
    }
    for (int host = 1; host <= 7; host++) {
      environment.put("ZK" + host, "127.0.0." + host);
    }
    environment.put("PORT", "" + port);
    environment.put("QUORUM", "" + (port + 1));
    environment.put("ELECTION", "" + (port + 2));
    environment.put("OWN_PORT", "" + (port + 3));
    environment.put("WITNESS", "127.0.0.1:" + (port + 4));
    environment.put("KEYS", "127.0.0.1:" + (port + 5));
    environment.put("ID", "" + (machine > 4 ? machine - 4 : machine));
    environment.put("ME", "127.0.0." + machine);
    environment.put("SHARED", shared().toString());
    environment.put("PLATFORM", Product.platform().equals("HW") ? "" : "--insecure-platform");
    environment.putAll(variables);
    return shell;
  }

  public void stop(int machine) {
    if (servers.containsKey(machine)) {
      Product.stop(servers.remove(machine).toHandle());
    }
  }

  @Override
  public void close() {
    List.copyOf(servers.keySet()).forEach(this::stop);
  }
}
