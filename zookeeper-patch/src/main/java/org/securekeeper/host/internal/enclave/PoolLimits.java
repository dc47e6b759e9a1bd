package org.securekeeper.host.internal.enclave;

/** How one deployment's entry enclaves are shared and bounded. docs/reference.md describes each. */
public record PoolLimits(
    int clientsPerEnclave, int warmEnclaves, int maxEnclaves, int maxHandshakes) {
  /** In the place of {@code maxEnclaves}, where the operator has left it to the machine's size. */
  public static final int UNSET = 0;

  public PoolLimits orMaxEnclaves(int otherwise) {
    return maxEnclaves == UNSET
        ? new PoolLimits(clientsPerEnclave, warmEnclaves, otherwise, maxHandshakes)
        : this;
  }
}
