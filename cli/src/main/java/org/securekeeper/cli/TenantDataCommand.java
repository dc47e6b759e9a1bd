package org.securekeeper.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.securekeeper.history.internal.tenants.Limit;
import org.securekeeper.history.internal.tenants.TenantReport;
import org.securekeeper.owner.internal.offline.Arrival;
import org.securekeeper.owner.internal.offline.Database;
import org.securekeeper.owner.internal.offline.SharedFolder;
import org.securekeeper.owner.internal.offline.SourceFolder;
import org.securekeeper.owner.internal.provider.Provider;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The provider's commands that take out, replace or delete a tenant's data. */
abstract class TenantDataCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME")
  String name = "";

  /** Whether to ask before data is lost. */
  static final class Consent {
    @Option(names = "--yes", description = "Do not ask first.")
    boolean given;

    void require(TenantReport tenant, String deed) throws IOException {
      if (given) {
        return;
      }
      String name = tenant.terms().name();
      System.err.printf(
          "This %s the %,d nodes of %s for good, and ends its sessions. Type its name to go on: ",
          deed, tenant.used().get(Limit.NODES), name);
      String typed = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
      if (typed == null || !typed.strip().equals(name)) {
        System.err.println();
        throw new BadInputException(
            "Nothing was changed. To go on without being asked, pass --yes.");
      }
    }
  }

  @Command(name = "remove", description = "Delete a tenant, with its nodes, keys and archive.")
  static final class Remove extends TenantDataCommand {
    @Mixin ProviderOptions replica;
    @Mixin Consent consent;

    @Override
    public Integer call() throws IOException {
      TenantReport tenant = replica.find(name);
      consent.require(tenant, "deletes");
      try (Provider provider = replica.connect()) {
        provider.remove(tenant);
      }
      System.out.println(
          "Removed "
              + name
              + ". Its ciphertext stays in older snapshots, logs and backups until those go.");
      return 0;
    }
  }

  @Command(
      name = "load",
      description = "Replace a tenant's tree with a data folder that its owner has encrypted.")
  static final class Load extends TenantDataCommand {
    @Mixin ProviderOptions replica;
    @Mixin SourceOptions source;
    @Mixin Consent consent;

    @Override
    public Integer call() throws IOException {
      TenantReport tenant = replica.find(name);
      Arrival data = Arrival.of(source.open(), tenant.terms());
      if (tenant.used().get(Limit.NODES) > 0 || tenant.verified()) {
        consent.require(tenant, "replaces");
      }
      try (Provider provider = replica.connect()) {
        provider.load(tenant, data);
        System.out.printf(
            "Loaded %,d nodes into %s, without %,d ephemerals.%n",
            data.nodes(), name, data.ephemerals());
        String problem = provider.named(name).problem();
        if (!problem.isEmpty()) {
          System.out.println("It is not served yet: " + Terminal.printable(problem) + ".");
        }
      }
      return 0;
    }
  }

  @Command(
      name = "save",
      description =
          "Write one tenant's part of a data folder or backup as a single ensemble's. It needs no key.")
  static final class Save extends TenantDataCommand {
    @Mixin SourceOptions source;

    @Option(
        names = "--to",
        required = true,
        paramLabel = "DIR",
        description = "A new or empty folder.")
    Path target;

    @Override
    public Integer call() throws IOException {
      SourceFolder folder = source.open();
      folder.requireUsableTarget(target);
      SharedFolder all = SharedFolder.read(folder);
      Database written = all.save(all.mounts().named(name), target);
      System.out.println("Wrote " + Terminal.summary(written) + " in " + target + ".");
      return 0;
    }
  }
}
