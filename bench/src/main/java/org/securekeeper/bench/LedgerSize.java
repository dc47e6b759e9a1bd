package org.securekeeper.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.data.StatPersisted;
import org.securekeeper.history.internal.ledger.Ledger;
import org.securekeeper.history.internal.ledger.Records;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.host.internal.provisioning.KeyFolder;
import org.securekeeper.jni.Enclave;
import org.securekeeper.jni.Images;
import org.securekeeper.jni.Refusal;
import org.securekeeper.protocol.internal.EnclaveKind;

/**
 * How many nodes a ledger's enclave takes, the memory for each, and the size of the trusted code.
 */
record LedgerSize(Run run) {
  static final String NODES = "nodes";
  static final String BYTES = "bytes a node";
  static final String LINES = "lines";

  private static final int FAN_OUT = 1000;

  /** The ledger gets the keys of {@code target}, in a process that does nothing else. */
  void measure(Target target) throws IOException, InterruptedException {
    run.progress("loading a ledger");
    Path images = Lab.nativeDir(target.variant);
    ProcessBuilder loader =
        new ProcessBuilder(
            Lab.tool("java"),
            "-Xmx64m",
            "-cp",
            System.getProperty("java.class.path"),
            LedgerSize.class.getName(),
            images.toString(),
            target.keyDir(0).toString());
    List<String> output = Lab.finish(Lab.hostingEnclaves(loader).start()).lines().toList();
    double nodes = Double.parseDouble(output.get(output.size() - 2));
    double bytes = Double.parseDouble(output.get(output.size() - 1));
    for (var figure : List.of(Map.of(BYTES, bytes / nodes), Map.of(NODES, nodes))) {
      run.results().add("Verified, the index", "a full ledger", target.variant, figure);
    }

    countLines(target);
  }

  void countLines(Target target) throws IOException, InterruptedException {
    String build =
        "build/" + Files.readString(Lab.nativeDir(target.variant).resolve("platform")).strip();
    String ours =
        Lab.run(List.of("python3", "scripts/tcb.py", build))
            .replaceAll("(?s).*\\s(\\d+) +ours\n.*", "$1");
    run.results()
        .add("Trusted code", "our own", target.variant, Map.of(LINES, Double.parseDouble(ours)));
  }

  /**
   * Loads a ledger as a replica does. Takes the folders of the enclaves and of the keys. Prints how
   * many nodes it took, and by how many bytes the process grew outside the Java heap.
   */
  public static void main(String[] arguments) throws IOException {
    KeyFolder keys = new KeyFolder(Path.of(arguments[1]), Images.in(Path.of(arguments[0])));
    EnclaveFactory enclaves = keys.enclaves();
    byte[] sealed = keys.read(enclaves).orElseThrow().bundles().get(EnclaveKind.COUNTER);
    try (Ledger ledger = new InEnclave(enclaves.loaded(EnclaveKind.COUNTER, sealed))) {
      long before = Target.nativeMemoryOf("self");
      System.out.println(fill(new Records(ledger)));
      System.out.println(Target.nativeMemoryOf("self") - before);
    }
  }

  /** With as many nodes as a replica allows, or until the ledger refuses one. */
  private static int fill(Records records) throws IOException {
    StatPersisted stat = new StatPersisted();
    records.addNode("", null, stat, 0);
    int taken = 0;
    try {
      for (; taken < Records.NODES_MAX; taken += FAN_OUT) {
        String parent = "/tree-" + taken;
        records.addNode(parent, null, stat, FAN_OUT - 1);
        for (int child = 1; child < FAN_OUT; child++) {
          records.addNode(parent + "/node-" + child, null, stat, 0);
        }
        records.flush();
      }
    } catch (Refusal full) {
      if (taken == 0) {
        throw full;
      }
    }
    return taken;
  }

  private record InEnclave(Enclave enclave) implements Ledger {
    @Override
    public byte[] call(int frameType, byte[] body) throws IOException {
      return enclave.call(frameType, body);
    }

    @Override
    public void close() {
      enclave.close();
    }
  }
}
