package org.securekeeper.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Build.TODAY;
import static org.securekeeper.kit.Product.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Members;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Probe;
import org.securekeeper.kit.Product;
import org.securekeeper.owner.internal.provisioning.HistoryStatus;

/**
 * Runs the commands of the Kubernetes manifests as plain processes. Each pod gets a loopback
 * address and a read-only root folder with its volumes in it. The files are changed only for those,
 * and for free ports.
 */
class ContainersTest {
  private static final Path MANIFESTS = Product.DIST.resolve("share/kubernetes");
  private static final String REPLICAS = Product.read(MANIFESTS.resolve("replicas.yaml"));
  private static final String PASSPHRASE = "for this test";
  private static final String SERVICE = "securekeeper-client.test.svc";

  @TempDir Path folder;
  private final int block = Ports.block();
  private final List<String> ports = new ArrayList<>(all("containerPort: (\\d+)", REPLICAS));
  private final List<Process> processes = new ArrayList<>();

  @AfterEach
  void stop() {
    processes.forEach(process -> Product.stop(process.toHandle()));
  }

  private static List<String> all(String pattern, String text) {
    List<String> found =
        Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
    assertThat(found).as(pattern).isNotEmpty();
    return found;
  }

  private int port(String name) {
    return block + ports.indexOf(all("name: " + name + ", containerPort: (\\d+)", REPLICAS).get(0));
  }

  private Probe probe(String kind, int pod) {
    String get = all(kind + ":\\s+httpGet: (.*)", REPLICAS).get(0);
    return new Probe(
        address(pod), port(all("port: (\\w+)", get).get(0)), all("path: ([^,]+)", get).get(0));
  }

  private static String address(int pod) {
    return "127.0.0." + (pod + 1);
  }

  private String localized(String text, Path root) {
    String local = text.replaceAll("(?=/volumes/|/etc/)", Matcher.quoteReplacement("" + root));
    for (int i = 0; i < ports.size(); i++) {
      local = local.replaceAll("(?<=[=:])" + ports.get(i) + "\\b", "" + (block + i));
    }
    return local;
  }

  /** Mounts a workload's volumes, and the files of its ConfigMap with more lines for zoo.cfg. */
  private void mount(Path root, Path workload, String lines) throws IOException {
    String manifest = Product.read(workload);
    for (String mount : all("mountPath: ([/\\w-]+)", manifest)) {
      Files.setAttribute(Files.createDirectories(Path.of(root + mount)), "unix:mode", 02775);
    }
    Path config = Path.of(root + all("mountPath: ([/\\w-]+), readOnly: true", manifest).get(0));
    String generator = Product.read(workload.resolveSibling("kustomization.yaml"));
    for (String name : all("files: \\[(.*)]", generator).get(0).split(", ")) {
      String text = localized(Files.readString(workload.resolveSibling(name)), root);
      Files.writeString(config.resolve(name), name.equals("zoo.cfg") ? text + lines : text);
    }
    for (Path fixed : List.of(config, root.resolve("volumes"), root)) {
      Unprivileged.makeReadOnly(fixed);
    }
  }

  private ProcessBuilder inPod(Path root, String pod, Object... command) {
    ProcessBuilder builder = Unprivileged.of(Product.process(command)).directory(root.toFile());
    Map<String, String> environment = builder.environment();
    environment.put("PATH", Product.DIST.resolve("bin") + ":" + environment.get("PATH"));
    environment.put(
        "SECUREKEEPER_JVM_FLAGS",
        "%s -Djdk.net.hosts.file=%s -Djava.io.tmpdir=%s"
            .formatted(TODAY.jvmFlags(), folder.resolve("hosts"), root.resolve("tmp")));
    environment.putAll(
        Map.of("POD_NAME", pod, "NAMESPACE", "test", "SECUREKEEPER_PASSPHRASE", PASSPHRASE));
    environment.put("POD_IP", address(0));
    return builder;
  }

  private ProcessBuilder container(Path root, String pod, String manifest) {
    String command = localized(all("command: \\[(.*)]", manifest).get(0), root);
    return inPod(root, pod, (Object[]) command.split(", "));
  }

  private Process start(String pod, String manifest) throws IOException {
    Process process =
        Product.start(container(folder.resolve(pod), pod, manifest), folder.resolve(pod + ".log"));
    processes.add(process);
    return process;
  }

  private void awaitAnswer(String kind, int pod, String answer) {
    await().untilAsserted(() -> assertThat(probe(kind, pod).ask()).startsWith(answer));
  }

  private String asOwner(String command) throws Exception {
    Path root = folder.resolve("provisioner-0");
    return Product.run(inPod(root, "provisioner-0", "sh", "-ec", localized(command, root))).ok();
  }

  @Test
  void thePodsBecomeReadyOnceProvisionedAndRestartFromTheirVolumes() throws Exception {
    StringBuilder hosts = new StringBuilder("127.0.0.1 localhost " + SERVICE + "\n");
    for (int pod = 0; pod < 3; pod++) {
      String name = "securekeeper-" + pod + ".securekeeper";
      hosts.append("%s %s %2$s.test.svc\n".formatted(address(pod), name));
    }
    Files.writeString(folder.resolve("hosts"), hosts);
    Path provisioner = MANIFESTS.resolve("provisioner/provisioner.yaml");
    mount(folder.resolve("provisioner-0"), provisioner, "");
    Process watching = start("provisioner-0", Product.read(provisioner));
    String platform = Product.platform().equals("HW") ? "" : " --insecure-platform";
    String init = asOwner("securekeeper init --owner /volumes/owner/incoming" + platform);

    List<Process> replicas = new ArrayList<>();
    for (int pod = 0; pod < 3; pod++) {
      mount(
          folder.resolve("securekeeper-" + pod),
          MANIFESTS.resolve("replicas.yaml"),
          "%s\nquorumListenOnAllIPs=false\nclientPortAddress=%s\n"
              .formatted(all("(securekeeper.deployment=\\w+)", init).get(0), address(pod)));
    }
    for (int pod = 0; pod < 2; pod++) {
      replicas.add(start("securekeeper-" + pod, REPLICAS));
    }
    for (int pod = 0; pod < 2; pod++) {
      awaitAnswer("startupProbe", pod, "200");
      awaitAnswer("readinessProbe", pod, "503 not ready: it waits for keys");
      assertThat(probe("livenessProbe", pod).ask()).startsWith("200");
    }

    asOwner("mv /volumes/owner/incoming /volumes/owner/securekeeper");
    awaitAnswer("readinessProbe", 0, "200");
    start("securekeeper-2", REPLICAS); // it was not yet scheduled when the provisioner began
    awaitAnswer("readinessProbe", 2, "200");
    String shell = "securekeeper shell --client /volumes/owner/app --server " + SERVICE + ":2181";
    asOwner(
        "securekeeper client add app --owner /volumes/owner/securekeeper --out /volumes/owner/app;"
            + (shell + " create /password hunter2"));

    Product.stop(watching.toHandle());
    Path root = folder.resolve("securekeeper-0");
    replicas.get(0).destroy();
    assertThat(replicas.get(0).waitFor()).as("the server itself gets SIGTERM").isEqualTo(143);
    Path zooCfg = root.resolve("etc/securekeeper/zoo.cfg");
    assertThat(Product.run(inPod(root, "", "securekeeper", "doctor", zooCfg)).ok())
        .contains("unseals", "are private");
    assertThat(Product.run(container(root, "securekeeper-1", REPLICAS)).failed())
        .contains("not the volume of securekeeper-1");
    assertThat(Product.run(container(root, "securekeeper-3", REPLICAS)).failed())
        .contains("no line server.4");
    start("securekeeper-0", REPLICAS);
    awaitAnswer("readinessProbe", 0, "200");
    assertThat(asOwner(shell + " get /password")).contains("hunter2");
  }

  @Test
  void aKeyServicePodClonesTheFolderAndServesOnceTheCharterHasIt() throws Exception {
    Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost\n");
    Path workload = MANIFESTS.resolve("key-service/key-service.yaml");
    String manifest = Product.read(workload);
    Path root = folder.resolve("key-service-0");
    ports.addAll(all("containerPort: (\\d+)", manifest));
    mount(root, workload, "");
    start("key-service-0", manifest);
    Path card = root.resolve("volumes/keys/service/service.pem");
    await().until(() -> Files.exists(card));

    Members members = Members.create(folder, folder.resolve("owner"));
    members.found("init");
    members.both("service", "add", card, address(0) + ":" + (block + ports.size() - 2));
    Path bundle = root.resolve("tmp/owner.bundle");
    String publish =
        "git init -q && git add -A && git -c user.name=t -c user.email=t@example.org commit -qm t && git bundle create -q $0 --all";
    Product.run(Product.process("sh", "-ec", publish, bundle).directory(members.owner().toFile()))
        .ok();
    ProcessBuilder sync =
        container(root, "key-service-0", manifest.substring(manifest.indexOf("- name: sync")));
    sync.environment().put("REPOSITORY", bundle.toString());
    processes.add(Product.start(sync, folder.resolve("sync.log")));

    Probe ready =
        new Probe(
            address(0),
            block + ports.size() - 1,
            all("readinessProbe:\\s+httpGet: .path: ([^,]+)", manifest).get(0));
    await().untilAsserted(() -> assertThat(ready.ask()).startsWith("503"));
    members.both("unseal");
    assertThat(ready.ask()).startsWith("200");
  }

  @Test
  void aWitnessPodServesOnceItsFolderIsInItsVolume() throws Exception {
    Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost\n");
    Path workload = MANIFESTS.resolve("witness/witness.yaml");
    Path root = folder.resolve("witness-0");
    ports.addAll(all("containerPort: (\\d+)", Product.read(workload)));
    mount(root, workload, "");
    start("witness-0", Product.read(workload));
    String init = "securekeeper init --owner /volumes/witness/owner --witness w.example:2281";
    String move = "mv /volumes/witness/witness-1 /volumes/witness/securekeeper";
    Product.run(inPod(root, "", "sh", "-ec", localized(init + ";" + move, root))).ok();
    String address = address(0) + ":" + (block + ports.size() - 1);
    await().until(() -> HistoryStatus.Witness.ask(address, 1).problem().isEmpty());
  }
}
