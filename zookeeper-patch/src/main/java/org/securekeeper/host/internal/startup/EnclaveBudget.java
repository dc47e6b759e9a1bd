package org.securekeeper.host.internal.startup;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * How many entry enclaves a machine has room for, which is the default of {@code maxEnclaves}.
 *
 * @param memory of the machine, or of the container that the replica runs in, in bytes
 * @param heap the most that Java's heap may take
 * @param mappings how many memory mappings Linux allows a process
 */
record EnclaveBudget(long memory, long heap, long mappings) {
  static final int ENCLAVES_MAX = 65_536;

  private static final int ENCLAVES_MIN = 256;

  /** On SGX each enclave also has a thread, and the service files allow for this many. */
  private static final int SGX_ENCLAVES_MAX = 8192;

  /** For the JVM, its threads and its libraries. */
  private static final int OTHER_MAPPINGS = 8000;

  static EnclaveBudget ofThisMachine() throws IOException {
    return new EnclaveBudget(
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize(),
        Runtime.getRuntime().maxMemory(),
        Long.parseLong(Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).get(0).strip()));
  }

  /** Enclaves may take half of what the heap leaves. The rest is for buffers and cached files. */
  int enclaves(boolean virtual) {
    long byMemory = (memory - heap) / 2 / (virtual ? 300_000 : 2_000_000);
    long byMappings = (mappings - OTHER_MAPPINGS) / (virtual ? 6 : 14);
    long most = Math.min(virtual ? ENCLAVES_MAX : SGX_ENCLAVES_MAX, Math.min(byMemory, byMappings));
    return (int) Math.max(ENCLAVES_MIN, most);
  }
}
