import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.securekeeper.history.internal.witness.Ruling;
import org.securekeeper.history.internal.witness.Submission;
import org.securekeeper.history.internal.witness.WitnessLink;
import org.securekeeper.owner.internal.witness.Witness;
import org.securekeeper.owner.internal.witness.WitnessFolder;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * {@code FreshWitnesses FOLDER COMMAND...} runs the command, and gives each ensemble that it starts
 * a witness of its own: the product's, on a copy of the unused witness's FOLDER.
 *
 * <p>The suites start many ensembles with empty data, some at the same time. All have the same
 * keys, and so look for their witness at one address. A single witness would rightly refuse all but
 * the first. So they are told apart by their first entry, which has a random number in it. From
 * there on each is held to its history, across restarts too.
 */
public final class FreshWitnesses {
  private static final int DIGEST_SIZE = 32;

  private final Path unused;

  /** It answers a replica that has submitted nothing yet. */
  private final Witness blank;

  private final Map<ByteBuffer, Witness> byFirstEntry = new ConcurrentHashMap<>();

  /** A replica that starts from a snapshot lacks the first entry, and shows a statement instead. */
  private final Map<ByteBuffer, Witness> byStatement = new ConcurrentHashMap<>();

  private FreshWitnesses(Path unused) throws IOException {
    this.unused = unused;
    this.blank = new Witness(copy());
    if (blank.status().checkpoint().size() != 0) {
      throw new IOException(unused + " has been used");
    }
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    var witnesses = new FreshWitnesses(Path.of(args[0]));
    int port;
    try (WitnessFolder folder = witnesses.copy()) {
      port = Integer.parseInt(folder.address().replaceAll(".*:", ""));
    }
    var listener = new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
    new Thread(() -> witnesses.serve(listener)).start();
    List<String> command = List.of(args).subList(1, args.length);
    System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
  }

  private WitnessFolder copy() throws IOException {
    Path folder = Files.createTempDirectory(Path.of("tmp"), "witness");
    for (String file : List.of("identity", "state")) {
      Files.copy(unused.resolve(file), folder.resolve(file));
    }
    return WitnessFolder.open(folder);
  }

  private void serve(ServerSocket listener) {
    try {
      while (true) {
        Socket replica = listener.accept();
        new Thread(() -> converse(replica)).start();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void converse(Socket replica) {
    try (replica) {
      replica.setTcpNoDelay(true);
      var input = new DataInputStream(new BufferedInputStream(replica.getInputStream()));
      input.readInt(); // the protocol's magic number
      Witness witness = blank;
      while (true) {
        int tag = input.readInt();
        byte[] request = input.readNBytes(input.readInt());
        if (tag == WitnessLink.SUBMIT && witness == blank) {
          witness = witnessOf(Submission.read(new WireReader(request)));
        }
        byte[] answer = witness.answer(tag, request);
        if (tag == WitnessLink.SUBMIT) {
          remember(Ruling.read(new WireReader(answer)), witness);
        }
        replica.getOutputStream().write(new WireWriter().field(WitnessLink.OK, answer).toBytes());
      }
    } catch (EOFException | SocketException gone) {
      // The replica has stopped.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void remember(Ruling ruling, Witness witness) {
    if (ruling.verdict() == Ruling.Verdict.ANCHORED) {
      byStatement.put(ByteBuffer.wrap(ruling.statement()), witness);
    }
  }

  private synchronized Witness witnessOf(Submission submission) throws IOException {
    if (submission.digests().from() > 0) {
      return submission.statements().stream()
          .map(statement -> byStatement.get(ByteBuffer.wrap(statement)))
          .filter(Objects::nonNull)
          .findFirst()
          .orElseThrow(() -> new IOException("No witness has seen how this history began"));
    }
    ByteBuffer first = ByteBuffer.wrap(submission.digests().joined(), 0, DIGEST_SIZE);
    if (!byFirstEntry.containsKey(first)) {
      byFirstEntry.put(first, new Witness(copy()));
    }
    return byFirstEntry.get(first);
  }
}
