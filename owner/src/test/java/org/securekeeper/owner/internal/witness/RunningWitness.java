package org.securekeeper.owner.internal.witness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.securekeeper.history.internal.witness.Ruling;
import org.securekeeper.history.internal.witness.Submission;
import org.securekeeper.history.internal.witness.WitnessLink;
import org.securekeeper.history.internal.witness.WitnessStatus;
import org.securekeeper.owner.Address;

/** A witness that serves from its folder, in this JVM. */
final class RunningWitness implements AutoCloseable {
  final Path folder;
  final String address;
  private WitnessFolder opened;
  private WitnessServer server;
  private Thread thread;

  RunningWitness(Path folder) throws Exception {
    this.folder = folder;
    start();
    address = opened.address();
  }

  static String freeAddress() throws IOException {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return "127.0.0.1:" + probe.getLocalPort();
    }
  }

  void start() throws Exception {
    opened = WitnessFolder.open(folder);
    WitnessServer started = new WitnessServer(new Witness(opened), Address.parse(opened.address()));
    server = started;
    thread =
        new Thread(
            () -> {
              try {
                started.serve();
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
    thread.start();
  }

  Ruling submit(Submission submission) throws IOException {
    try (WitnessLink link = new WitnessLink(address)) {
      return link.submit(submission);
    }
  }

  /** Shows it all of {@code chain}, with the statements of {@code shown}. */
  Ruling.Verdict verdict(Chain chain, Ruling... shown) throws IOException {
    return submit(chain.since(0, shown)).verdict();
  }

  Ruling anchor(Chain chain) throws IOException {
    Ruling ruling = submit(chain.since(0));
    assertThat(ruling.verdict()).isEqualTo(Ruling.Verdict.ANCHORED);
    return ruling;
  }

  WitnessStatus status() throws IOException {
    try (WitnessLink link = new WitnessLink(address)) {
      return link.status();
    }
  }

  byte[] stored() throws IOException {
    return Files.readAllBytes(folder.resolve("state"));
  }

  /** Stops it, and starts it again from {@code state}. */
  void restartFrom(byte[] state) throws Exception {
    close();
    Files.write(folder.resolve("state"), state);
    start();
  }

  @Override
  public void close() throws Exception {
    server.close();
    thread.join();
    opened.close();
  }
}
