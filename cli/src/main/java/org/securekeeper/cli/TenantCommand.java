package org.securekeeper.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.tenants.Amounts;
import org.securekeeper.history.internal.tenants.Limit;
import org.securekeeper.history.internal.tenants.TenantReport;
import org.securekeeper.history.internal.tenants.Terms;
import org.securekeeper.owner.internal.provider.Provider;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "tenant",
    description = "For the provider of a shared ensemble: admit, limit, move and remove tenants.",
    subcommands = {
      TenantCommand.Add.class,
      TenantCommand.Show.class,
      TenantCommand.Limits.class,
      TenantDataCommand.Save.class,
      TenantDataCommand.Load.class,
      TenantDataCommand.Remove.class
    })
final class TenantCommand {
  private static int requirePort(int port) throws BadInputException {
    if (port < 0 || port > 0xffff) {
      throw new BadInputException("--port must be from 1 to 65535, or 0 for none.");
    }
    return port;
  }

  @Command(name = "add", description = "Admit a deployment as a tenant, with an empty tree.")
  static final class Add implements Callable<Integer> {
    @Mixin ProviderOptions replica;
    @Mixin LimitOptions limits;

    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(
        names = "--deployment",
        required = true,
        paramLabel = "ID",
        description = "The 64 hex digits that its owner's init printed.")
    String deployment = "";

    @Option(
        names = "--port",
        paramLabel = "PORT",
        description = "A port of its own. Without one, its clients must name it by SNI.")
    int port;

    @Override
    public Integer call() throws IOException {
      String id =
          deployment
              .strip()
              .replaceFirst("^securekeeper\\.deployment=", "")
              .toLowerCase(Locale.ROOT);
      Terms.requireName(name);
      if (!id.matches("[0-9a-f]{64}")) {
        throw new BadInputException(
            "--deployment must be the 64 hex digits that the owner's init printed.");
      }
      Amounts all = Amounts.DEFAULT_LIMITS.with(limits.given());
      requirePort(port);
      try (Provider provider = replica.connect()) {
        provider.add(name, id, port, all);
      }
      System.out.printf(
          "Added %s, %s. Its owner can now run 'provision'.%n",
          name,
          port == 0
              ? "whose clients must use host names that begin with \"" + name + ".\""
              : "with the port " + port);
      return 0;
    }
  }

  @Command(name = "list", description = "Show each tenant, and what it uses on this replica.")
  static final class Show implements Callable<Integer> {
    private static final List<Limit> SHOWN =
        List.of(Limit.NODES, Limit.BYTES, Limit.CONNECTIONS, Limit.WATCHES);

    @Mixin ProviderOptions replica;

    @Option(names = "--json", description = "Print one JSON object a line.")
    boolean json;

    @Override
    public Integer call() throws IOException {
      Table table =
          new Table(
              "NAME", "DEPLOYMENT", "PORT", "NODES", "BYTES", "CONNECTIONS", "WATCHES", "STATE");
      try (Provider provider = replica.connect()) {
        for (TenantReport one : provider.list()) {
          if (json) {
            System.out.println(new ObjectMapper().writeValueAsString(members(one)));
          }
          table.add(cells(one).toArray());
        }
      }
      if (!json) {
        System.out.println(table);
      }
      return 0;
    }

    private static List<Object> cells(TenantReport one) {
      Terms terms = one.terms();
      List<Object> cells =
          new ArrayList<>(
              List.of(
                  terms.name(),
                  terms.ownership().deployment().substring(0, 16),
                  terms.port() == 0 ? "-" : terms.port()));
      SHOWN.forEach(
          limit ->
              cells.add(
                  one.used().get(limit)
                      + "/"
                      + LimitOptions.show(limit, terms.limits().get(limit))));
      cells.add(
          !one.problem().isEmpty()
              ? Terminal.printable(one.problem())
              : one.verified() ? "ready, verified" : "ready");
      return cells;
    }

    private static Map<String, Object> members(TenantReport one) {
      Map<String, Object> limits = new LinkedHashMap<>();
      Map<String, Object> used = new LinkedHashMap<>();
      for (Limit limit : Limit.values()) {
        limits.put(limit.word(), one.terms().limits().get(limit));
        used.put(limit.word(), one.used().get(limit));
      }
      used.remove(Limit.RATE.word());
      Map<String, Object> all = new LinkedHashMap<>();
      all.put("name", one.terms().name());
      all.put("deployment", one.terms().ownership().deployment());
      all.put("port", one.terms().port());
      all.put("verified", one.verified());
      all.put("ready", one.problem().isEmpty());
      all.put("problem", one.problem());
      all.put("limits", limits);
      all.put("used", used);
      return all;
    }
  }

  @Command(name = "limits", description = "Show or change a tenant's limits, or change its port.")
  static final class Limits implements Callable<Integer> {
    @Mixin ProviderOptions replica;
    @Mixin LimitOptions limits;

    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(
        names = "--port",
        paramLabel = "PORT",
        description = "Another port of its own, or 0 for none.")
    @Nullable Integer port;

    @Override
    public Integer call() throws IOException {
      Amounts changes = limits.given();
      int newPort = port == null ? -1 : requirePort(port);
      try (Provider provider = replica.connect()) {
        provider.named(name);
        if (port != null || !changes.equals(Amounts.NONE)) {
          provider.change(name, newPort, changes);
        }
        print(provider.named(name));
      }
      return 0;
    }

    private static void print(TenantReport tenant) {
      Table table = new Table("LIMIT", "ALLOWED", "USED", "");
      for (Limit limit : Limit.values()) {
        long allowed = tenant.terms().limits().get(limit);
        long used = tenant.used().get(limit);
        table.add(
            limit.word(),
            LimitOptions.show(limit, allowed),
            limit == Limit.RATE ? "" : used,
            used > allowed ? "what it has stays, and it gets no more" : "");
      }
      System.out.println(table);
    }
  }
}
