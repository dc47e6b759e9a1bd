package org.securekeeper.owner;

import java.io.IOException;
import java.util.List;
import org.securekeeper.host.Wire;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.messages.Messages;

/** The owner's end of the provisioning protocol. */
@Deprecated
public final class Link implements AutoCloseable {
  /** The replica answered, and said no. */
  public static final class Refused extends IOException {
    Refused(RefusedException cause) {
      super(cause.getMessage(), cause);
    }
  }

  private final org.securekeeper.owner.internal.provisioning.Link target;

  public Link(Address address) throws IOException {
    target = new org.securekeeper.owner.internal.provisioning.Link(address);
  }

  public List<byte[]> ask(int expected, String verb, byte[]... values) throws IOException {
    try {
      return Messages.openAnswer(target.exchange(Wire.message(verb, values)), expected);
    } catch (RefusedException e) {
      throw new Refused(e);
    }
  }

  @Override
  public void close() {
    target.close();
  }
}
