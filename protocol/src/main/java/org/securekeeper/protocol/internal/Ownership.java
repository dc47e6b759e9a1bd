package org.securekeeper.protocol.internal;

/** Whose keys open some data: a deployment's, and of those the set that a rekey has made. */
public record Ownership(String deployment, int keySet) {
  @Override
  public String toString() {
    return "deployment " + deployment + ", key set " + keySet;
  }
}
