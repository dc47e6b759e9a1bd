package org.securekeeper.client.internal.proxy;

import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import javax.crypto.BadPaddingException;
import javax.net.ssl.SSLContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One of the servers that the proxy was given, and how it has lately behaved. */
final class Replica {
  private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
  private static final long SUSPECT_NANOS = Duration.ofMinutes(1).toNanos();

  private final InetSocketAddress unresolved;
  private final Notices notices;
  private final AtomicBoolean loggedAsUsable = new AtomicBoolean();
  private volatile long suspectUntil = System.nanoTime();

  Replica(InetSocketAddress unresolved, Notices notices) {
    this.unresolved = unresolved;
    this.notices = notices;
  }

  /** Looks the name up anew, and tries each of its addresses. If none answers, it logs why. */
  Optional<Upstream> greet(SSLContext context, Greeting greeting, int patienceMillis) {
    try {
      Upstream upstream = openAny(context, greeting, patienceMillis);
      if (!loggedAsUsable.getAndSet(true)) {
        LOG.info("Replica {} is trusted, and accepts this client", this);
      }
      return Optional.of(upstream);
    } catch (IOException e) {
      suspect();
      if (notices.warn(this + " " + e.getClass(), "Cannot use replica " + this + ": " + why(e))) {
        loggedAsUsable.set(false);
      }
      return Optional.empty();
    }
  }

  private Upstream openAny(SSLContext context, Greeting greeting, int patienceMillis)
      throws IOException {
    var addresses = new ArrayList<>(List.of(InetAddress.getAllByName(unresolved.getHostString())));
    Collections.shuffle(addresses);
    IOException failure = null;
    for (InetAddress address : addresses) {
      try {
        var resolved = new InetSocketAddress(address, unresolved.getPort());
        return Upstream.open(resolved, context, greeting, patienceMillis);
      } catch (IOException e) {
        // That nothing listens at one address says less than what went wrong at another.
        failure = failure == null || failure instanceof ConnectException ? e : failure;
      }
    }
    throw Objects.requireNonNull(failure);
  }

  /** Has the other replicas tried first for a while. */
  void suspect() {
    suspectUntil = System.nanoTime() + SUSPECT_NANOS;
  }

  /** Zero for a replica that is not suspect, and the greater the more recently it failed. */
  long suspicion(long nanoTime) {
    return Math.max(0, suspectUntil - nanoTime);
  }

  private static String why(IOException failure) {
    String message = String.valueOf(failure.getMessage());
    if (isCausedBy(failure, CertPathBuilderException.class)) {
      return "its certificate is not from a CA that this client trusts";
    } else if (isCausedBy(failure, CertificateException.class)) {
      return "its certificate is refused: " + message;
    } else if (message.contains("Received fatal alert")) {
      return "it refuses this client, and its own log says why. " + message;
    } else if (isCausedBy(failure, BadPaddingException.class)) { // how release 1 refuses
      return "it refuses this client with an unreadable alert, or the connection is tampered with";
    } else if (isCausedBy(failure, SocketTimeoutException.class)) {
      return "it does not answer in time";
    } else if (isCausedBy(failure, EOFException.class)) {
      return "it closed the connection. It may lack keys or a quorum, or have too many clients.";
    }
    return failure instanceof UnknownHostException ? "its name is not known" : message;
  }

  private static boolean isCausedBy(Throwable failure, Class<?> kind) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(kind::isInstance);
  }

  @Override
  public String toString() {
    String host = unresolved.getHostString();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + unresolved.getPort();
  }
}
