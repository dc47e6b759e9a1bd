package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.tenants.TenantReport;
import org.securekeeper.host.internal.startup.ProviderAccess;
import org.securekeeper.owner.internal.provider.Provider;
import picocli.CommandLine.Option;

/** How the provider's commands find a replica of its shared ensemble. */
final class ProviderOptions {
  @Option(
      names = "--config",
      required = true,
      paramLabel = "ZOO_CFG",
      description = "That of a replica that runs on this machine.")
  Path zooCfg;

  private @Nullable ProviderAccess access;

  Provider connect() throws IOException {
    access = access == null ? ProviderAccess.of(zooCfg) : access;
    return new Provider(access.address(), access.token());
  }

  /** It does not hold the replica meanwhile, which would hang up on someone who thinks. */
  TenantReport find(String name) throws IOException {
    try (Provider provider = connect()) {
      return provider.named(name);
    }
  }
}
