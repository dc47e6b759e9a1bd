package org.securekeeper.offline;

/** Translates between a node as clients see it and as a data folder stores it. */
@Deprecated
public interface Codec extends org.securekeeper.owner.internal.offline.Codec {
  Codec NONE = new Codec() {};
}
