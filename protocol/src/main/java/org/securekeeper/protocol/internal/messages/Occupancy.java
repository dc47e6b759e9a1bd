package org.securekeeper.protocol.internal.messages;

/**
 * How full a replica's entry enclaves are.
 *
 * @param places for how many clients {@code maxEnclaves} has room; 0 if the replica does not say
 */
public record Occupancy(int clients, int places) {
  public static final Occupancy UNKNOWN = new Occupancy(0, 0);

  /** Whether the next client would be refused. */
  public boolean isFull() {
    return places > 0 && clients >= places;
  }
}
