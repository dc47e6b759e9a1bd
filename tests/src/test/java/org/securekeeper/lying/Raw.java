package org.securekeeper.lying;

import java.io.IOException;
import org.apache.jute.InputArchive;
import org.apache.jute.OutputArchive;
import org.apache.jute.Record;

/** The body of a reply that is none of ZooKeeper's records. */
record Raw(byte[] bytes) implements Record {
  @Override
  public void serialize(OutputArchive out, String tag) throws IOException {
    for (byte one : bytes) {
      out.writeByte(one, tag);
    }
  }

  @Override
  public void deserialize(InputArchive in, String tag) {
    throw new UnsupportedOperationException("only a host sends it");
  }
}
