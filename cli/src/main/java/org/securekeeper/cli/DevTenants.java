package org.securekeeper.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.securekeeper.history.internal.tenants.Amounts;
import org.securekeeper.history.internal.tenants.Terms;
import org.securekeeper.host.internal.startup.ProviderAccess;
import org.securekeeper.host.internal.startup.ServerFile;
import org.securekeeper.jni.Images;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.provider.Provider;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** The tenants of {@code securekeeper dev}: their folders, their ports, and their admission. */
final class DevTenants {
  private static final String PORT_FILE = "port";

  private final DevLayout layout;
  private final Map<String, Integer> ports = new TreeMap<>();
  private final Set<Integer> taken = new HashSet<>();

  /** Those that the folder has, and {@code wanted}. Changes nothing. */
  DevTenants(DevLayout layout, List<String> wanted) throws IOException {
    this.layout = layout;
    for (String name : wanted) {
      ports.put(Terms.requireName(name.strip()), 0);
    }
    if (!wanted.isEmpty() && OwnerFolder.exists(layout.folder().resolve("owner"))) {
      throw new BadInputException(
          layout.folder() + " has a single ensemble. Leave out --tenants, or use another --dir.");
    }
    taken.addAll(layout.ports());
    Path parent = DataFolder.tenantsIn(layout.folder());
    try (Stream<Path> folders = Files.isDirectory(parent) ? Files.list(parent) : Stream.empty()) {
      for (Path folder : folders.filter(one -> Files.exists(one.resolve(PORT_FILE))).toList()) {
        recall(folder);
      }
    }
  }

  private void recall(Path folder) throws IOException {
    String port = Files.readString(folder.resolve(PORT_FILE)).strip();
    if (!port.matches("[1-9]\\d{0,4}")) {
      throw new BadInputException(
          folder.resolve(PORT_FILE) + " must have a port, and nothing else.");
    }
    ports.put(Terms.requireName(String.valueOf(folder.getFileName())), Integer.valueOf(port));
    IntStream.range(0, layout.replicas()).forEach(k -> taken.add(Integer.parseInt(port) + k));
    try (OwnerFolder owner = OwnerFolder.open(folder.resolve("owner"))) {
      for (String witness : owner.state().witnessing().addresses()) {
        taken.add(Address.parse(witness).port());
      }
    }
  }

  boolean isEmpty() {
    return ports.isEmpty();
  }

  /** Makes what is missing of each, and returns them by name. */
  Map<String, DevDeployment> create(Images images, boolean verified) throws IOException {
    Map<String, DevDeployment> all = new TreeMap<>();
    for (var tenant : ports.entrySet()) {
      Path folder = DataFolder.tenantsIn(layout.folder()).resolve(tenant.getKey());
      boolean isNew = tenant.getValue() == 0;
      tenant.setValue(isNew ? freePorts(layout.replicas()) : tenant.getValue());
      var made =
          new DevDeployment(
              folder,
              addresses(tenant.getValue(), layout.replicas()),
              List.of(tenant.getKey() + ".localhost"));
      if (!OwnerFolder.exists(made.owner())) {
        made.create(
            images,
            verified ? addresses(freePorts(layout.witnesses()), layout.witnesses()) : List.of());
      }
      SafeFiles.write(folder.resolve(PORT_FILE), (tenant.getValue() + "\n").getBytes(US_ASCII));
      all.put(tenant.getKey(), made);
    }
    return all;
  }

  private static List<String> addresses(int first, int count) {
    return IntStream.range(first, first + count)
        .mapToObj(port -> DevLayout.HOST + ":" + port)
        .toList();
  }

  /** The first of so many in a row, as near to the replicas' own as can be. */
  private int freePorts(int count) throws BadInputException {
    for (int first = layout.port(); first + count <= 0x10000; first++) {
      if (IntStream.range(first, first + count).allMatch(this::isFree)) {
        IntStream.range(first, first + count).forEach(taken::add);
        return first;
      }
    }
    throw new BadInputException("There are too few free ports above --port.");
  }

  @SuppressWarnings("AddressSelection") // HOST is a literal address
  private boolean isFree(int port) {
    try {
      if (!taken.contains(port)) {
        ServerFile.requireFree(new InetSocketAddress(DevLayout.HOST, port));
      }
    } catch (IOException inUse) {
      taken.add(port);
    }
    return !taken.contains(port);
  }

  /** Call it once the replicas serve. {@code ids} has each tenant's deployment, by its name. */
  void admit(Map<String, String> ids) throws IOException {
    ProviderAccess access = ProviderAccess.of(layout.server(1).resolve("zoo.cfg"));
    try (Provider provider = new Provider(access.address(), access.token())) {
      Map<String, Integer> known =
          provider.list().stream()
              .collect(Collectors.toMap(one -> one.terms().name(), one -> one.terms().port()));
      for (var tenant : ports.entrySet()) {
        String name = tenant.getKey();
        if (!known.containsKey(name)) {
          provider.add(
              name,
              Objects.requireNonNull(ids.get(name)),
              tenant.getValue(),
              Amounts.DEFAULT_LIMITS);
        } else if (!tenant.getValue().equals(known.get(name))) {
          provider.change(name, tenant.getValue(), Amounts.NONE);
        }
      }
    }
  }
}
