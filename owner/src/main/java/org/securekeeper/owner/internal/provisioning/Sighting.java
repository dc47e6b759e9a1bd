package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Address;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.messages.Recollection;

/**
 * What a replica says before it is attested.
 *
 * @param manifest of the bundle in force, and empty if there is none
 * @param recollection null from a replica of release 1
 */
record Sighting(Manifest manifest, @Nullable Recollection recollection) {
  /**
   * A certificate starts an hour early, which leaves the rest of that hour to the clients' clocks.
   */
  private static final Duration SKEW_MAX = Duration.ofMinutes(15);

  private static final int SURVEY_SECONDS = 10;

  static Sighting over(Link link) throws IOException {
    return new Sighting(link.status().manifest(), link.recall());
  }

  /**
   * Asks all at once, so that no host holds up the others. One that does not answer is left out.
   */
  static Map<String, Sighting> ofAll(Collection<String> addresses, byte[] deployment) {
    return ofAll(addresses, deployment, SURVEY_SECONDS);
  }

  static Map<String, Sighting> ofAll(Collection<String> addresses, byte[] deployment, int seconds) {
    Map<String, CompletableFuture<Optional<Sighting>>> asked = new LinkedHashMap<>();
    for (String address : addresses) {
      asked.put(
          address,
          CompletableFuture.supplyAsync(
              () -> of(address, deployment, seconds), task -> new Thread(task).start()));
    }
    Map<String, Sighting> seen = new LinkedHashMap<>();
    asked.forEach((address, answer) -> answer.join().ifPresent(one -> seen.put(address, one)));
    return seen;
  }

  private static Optional<Sighting> of(String address, byte[] deployment, int seconds) {
    try (Link link = new Link(Address.parse(address), seconds).forDeployment(deployment)) {
      return Optional.of(over(link));
    } catch (IOException noAnswer) {
      return Optional.empty();
    }
  }

  boolean isOfRelease1() {
    return recollection == null;
  }

  /** Empty if there is none. */
  byte[] deposit() {
    return recollection == null ? new byte[0] : recollection.deposit();
  }

  /** The host's clock is no authority, but if the two differ, one of them is wrong. */
  void requireClockNear(Instant now) throws RefusedException {
    double ahead = recollection == null ? 0 : (double) now.getEpochSecond() - recollection.time();
    if (Math.abs(ahead) > SKEW_MAX.toSeconds()) {
      throw new RefusedException(
          "this machine's clock is %s %s the replica's, and clients may refuse a certificate made by it. Set the wrong clock; if that is the replica's, you can pass --ignore-clock"
              .formatted(roughly(Math.abs(ahead) / 60), ahead > 0 ? "ahead of" : "behind"));
    }
  }

  private static String roughly(double minutes) {
    if (minutes < 100) {
      return Math.round(minutes) + " minutes";
    }
    return minutes < 48 * 60
        ? Math.round(minutes / 60) + " hours"
        : Math.round(minutes / (24 * 60)) + " days";
  }
}
