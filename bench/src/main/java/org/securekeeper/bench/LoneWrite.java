package org.securekeeper.bench;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.HdrHistogram.Histogram;
import org.apache.zookeeper.KeeperException;
import org.securekeeper.bench.Generator.Clients;

/** The latency of one client's writes, beside the least that asking a witness can take. */
record LoneWrite(Run run) {
  static final String SECTION = "Verified, a lone write";
  static final String SET = "SET";
  static final String ROUND_TRIP = "a bare round trip";
  static final String SYNC = "a bare sync";

  /** About as much as a replica and a witness tell each other of one write. */
  private static final int MESSAGE_SIZE = 256;

  /** As much as a witness writes before each sync. */
  private static final int STATE_SIZE = 8 << 10;

  private interface Step {
    void take() throws IOException;
  }

  void measure(List<Target> targets) throws IOException, InterruptedException, KeeperException {
    for (Target target : targets) {
      run.progress("warming " + target.variant.label);
      try (Clients clients = run.generator().connect(target, 1)) {
        clients.during(run.quick() ? 3 : 10, 1, LoneWrite::set);
      }
    }
    run.interleave(SECTION, targets, run.warmUps(), List.of(this::writes));
  }

  private static void set(ByteBuf out, int client, int n) {
    Requests.set(out, Operations.HOMES.get(client), Operations.SIZE);
  }

  private void writes(Target target, Run.Notes notes) throws IOException, InterruptedException {
    try (Clients one = run.generator().connect(target, 1)) {
      notes.add(SET, one.during(run.seconds(), 1, LoneWrite::set));
    }
    if (target.witnesses != null) {
      notes.add(ROUND_TRIP, roundTrips());
      notes.add(SYNC, syncs(target.witnesses.folder.resolve("probe")));
    }
  }

  private Map<String, Double> roundTrips() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket listener = new ServerSocket(0, 1, loopback);
        Socket near = new Socket(loopback, listener.getLocalPort());
        Socket far = listener.accept()) {
      near.setTcpNoDelay(true);
      far.setTcpNoDelay(true);
      var echoes = CompletableFuture.runAsync(() -> echo(far), task -> new Thread(task).start());
      byte[] message = new byte[MESSAGE_SIZE];
      Map<String, Double> figures =
          time(
              () -> {
                near.getOutputStream().write(message);
                near.getInputStream().readNBytes(message, 0, MESSAGE_SIZE);
              });
      near.shutdownOutput();
      echoes.join();
      return figures;
    }
  }

  private static void echo(Socket socket) {
    try (socket) {
      socket.getInputStream().transferTo(socket.getOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** In place, as a witness writes. */
  private Map<String, Double> syncs(Path probe) throws IOException {
    try (FileChannel file = FileChannel.open(probe, CREATE, WRITE)) {
      ByteBuffer state = ByteBuffer.allocateDirect(STATE_SIZE);
      return time(
          () -> {
            file.write(state.clear().putLong(0, System.nanoTime()), 0);
            file.force(false);
          });
    }
  }

  private Map<String, Double> time(Step step) throws IOException {
    Histogram latencies = new Histogram(3);
    long deadline = System.nanoTime() + (long) (run.seconds() * 1e9);
    do {
      long start = System.nanoTime();
      step.take();
      latencies.recordValue(System.nanoTime() - start);
    } while (System.nanoTime() - deadline < 0);
    return Map.of(Meter.P50, latencies.getValueAtPercentile(50) / 1e3);
  }
}
