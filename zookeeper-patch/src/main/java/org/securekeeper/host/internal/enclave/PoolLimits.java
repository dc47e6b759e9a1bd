package org.securekeeper.host.internal.enclave;

/** How one deployment's entry enclaves are shared and bounded. docs/reference.md describes each. */
public record PoolLimits(
    int clientsPerEnclave, int warmEnclaves, int maxEnclaves, int maxHandshakes) {}
