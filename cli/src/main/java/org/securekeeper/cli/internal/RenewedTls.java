package org.securekeeper.cli.internal;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client's TLS as its files are now. Files are renewed one at a time, so while they do not fit
 * together, the last that did stay in use.
 */
public final class RenewedTls implements Supplier<SSLContext> {
  /** Reads the client's settings anew. */
  public interface Source {
    ClientTls read() throws IOException;
  }

  private record Version(Properties settings, List<String> digests) {
    static Version of(ClientTls tls) throws IOException {
      List<String> digests = new ArrayList<>();
      for (Path file : tls.files()) {
        digests.add(Sha256.hex(Files.readAllBytes(file)));
      }
      return new Version(tls.settings(), digests);
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(RenewedTls.class);

  private final Source source;
  private boolean attests;
  private Version version;
  private SSLContext context;
  private String problem = "";

  public RenewedTls(Source source) throws IOException, GeneralSecurityException {
    ClientTls tls = source.read();
    this.source = source;
    this.attests = tls.attests();
    this.version = Version.of(tls); // first, so that a change during the reading counts as one
    this.context = tls.context();
  }

  public synchronized boolean attests() {
    return attests;
  }

  @Override
  public synchronized SSLContext get() {
    try {
      renew(source.read());
      problem = "";
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      String found =
          e instanceof FileSystemException unreadable
              ? unreadable.getFile() + " cannot be read."
              : String.valueOf(e.getMessage());
      if (!found.equals(problem)) {
        LOG.warn("Keeping the earlier credentials. {}", found);
      }
      problem = found;
    }
    return context;
  }

  private void renew(ClientTls tls) throws IOException, GeneralSecurityException {
    Version found = Version.of(tls);
    if (found.equals(version)) {
      return;
    }
    if (attests && !tls.attests()) {
      throw new BadInputException("The new settings do not attest. That takes a restart.");
    }
    context = tls.context();
    version = found;
    attests = tls.attests();
    LOG.info("New connections use the renewed credentials");
  }
}
