package org.securekeeper.kit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooKeeper;

/** A tenant of a shared {@link Ensemble}, in the folder where `dev` has it. */
public record Tenant(Ensemble ensemble, String name) implements Server {
  /** Makes the owner's folder of a tenant of a later ensemble. Returns its deployment's id. */
  public static String init(Path ensemble, String name, int witnesses) throws Exception {
    Path owner = ensemble.resolve("tenants").resolve(name).resolve("owner");
    List<Object> words =
        new ArrayList<>(
            List.of("init", "--owner", owner, "--no-passphrase", "--insecure-platform"));
    int port = witnesses == 0 ? 0 : Ports.block();
    IntStream.range(0, witnesses)
        .forEach(n -> words.addAll(List.of("--witness", "127.0.0.1:" + (port + n))));
    return Build.TODAY
        .runBriefly(words.toArray())
        .ok()
        .replaceAll("(?s).*securekeeper.deployment=(\\w+).*", "$1");
  }

  public Path folder() {
    return ensemble.folder().resolve("tenants").resolve(name);
  }

  public Path owner() {
    return folder().resolve("owner");
  }

  public Path witness(int number) {
    return folder().resolve("witness-" + number);
  }

  public Product.Result asOwner(Object... arguments) throws Exception {
    return Build.TODAY.runBriefly(
        Stream.concat(Stream.of(arguments), Stream.of("--owner", owner())).toArray());
  }

  /** What `tenant list --json` says of it on replica {@code k}. */
  public JsonNode listed(int k) throws Exception {
    return ensemble.asProvider(k, "list", "--json").jsonLines().stream()
        .filter(one -> one.get("name").asText().equals(name))
        .findAny()
        .orElseThrow();
  }

  /** Of securekeeper_tenant_{@code metric} on replica {@code k}. */
  public long metric(int k, String metric) throws Exception {
    Matcher line =
        Pattern.compile("(?m)^zk_%s_securekeeper_tenant_%s\t(\\d+)".formatted(name, metric))
            .matcher(ensemble.word(k, "mntr"));
    assertThat(line.find()).as(metric).isTrue();
    return Long.parseLong(line.group(1));
  }

  /** Where replica {@code k} has its sealed keys, if it has any. */
  public List<Path> keyFolders(int k) throws IOException {
    try (Stream<Path> all = Files.list(Files.createDirectories(host(k).resolve("keys/tenants")))) {
      return all.filter(one -> one.getFileName().toString().startsWith(name + ".")).toList();
    }
  }

  /** As an upgrade does, from the replica's next start on. */
  public void loseKeys(int k) throws IOException {
    for (Path keys : keyFolders(k)) {
      Files.deleteIfExists(keys.resolve("keys.sealed"));
    }
  }

  @Override
  public int port() {
    return Integer.parseInt(Product.read(folder().resolve("port")).strip());
  }

  public int port(int k) {
    return port() + k - 1;
  }

  public String address(int k) {
    return "127.0.0.1:" + port(k);
  }

  public ZooKeeper connect(int k) throws Exception {
    return credentials().connect(address(k));
  }

  @Override
  public String connectString() {
    return IntStream.rangeClosed(1, replicas())
        .mapToObj(this::address)
        .collect(Collectors.joining(","));
  }

  @Override
  public Credentials credentials() {
    return new Credentials(folder().resolve("client"));
  }

  @Override
  public int replicas() {
    return ensemble.replicas();
  }

  @Override
  public Path host(int k) {
    return ensemble.host(k);
  }

  @Override
  public long pid(int k) {
    return ensemble.pid(k);
  }

  /** The ensemble goes on. */
  @Override
  public void close() {}
}
