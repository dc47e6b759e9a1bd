package org.securekeeper.kit;

import java.util.List;

/**
 * Further lines of zoo.cfg, and further flags of the server's JVM.
 *
 * @param isVerified whether a new deployment gets witnesses
 * @param tenants none for a single ensemble
 */
public record Options(
    List<String> lines, List<String> flags, boolean isVerified, List<String> tenants) {
  /** Tests kill processes, not machines, so the log need not reach the disk. */
  public static final List<String> BASE =
      List.of(
          "tickTime=1000",
          "initLimit=60",
          "syncLimit=30",
          "maxSessionTimeout=120000",
          "maxClientCnxns=0",
          "forceSync=no",
          "preAllocSize=256",
          "admin.enableServer=false",
          "4lw.commands.whitelist=*");

  public Options(List<String> lines, List<String> flags) {
    this(lines, flags, false, List.of());
  }

  public Options verified() {
    return new Options(lines, flags, true, tenants);
  }

  public Options sharedBy(String... names) {
    return new Options(lines, flags, isVerified, List.of(names));
  }

  public static Options of(String... lines) {
    return new Options(List.of(lines), List.of());
  }

  public Options flags(String... flags) {
    return new Options(lines, List.of(flags), isVerified, tenants);
  }
}
