package org.securekeeper.host;

import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.jute.BinaryOutputArchive;

/** Gives the bytes of a record as ZooKeeper's own archive does. */
@Deprecated
public final class RecordWriter extends BinaryOutputArchive {
  @SuppressWarnings("UnusedMethod") // the superclass has no default constructor
  private RecordWriter(DataOutputStream out) {
    super(out);
  }

  public static byte[] serialize(org.apache.jute.Record record) throws IOException {
    return org.securekeeper.host.internal.connection.RecordWriter.serialize(record);
  }
}
