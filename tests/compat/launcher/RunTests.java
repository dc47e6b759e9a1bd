import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** {@code RunTests SERVER RESULTS CLASS [METHOD...]} runs a JUnit class, or some of its methods. */
public final class RunTests {
  /** Curator's own launcher cannot kill a standalone server that uses Netty. */
  private static final String KILLS_A_LONE_SERVER = ".TestLongNetworkPartition";

  private RunTests() {}

  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    boolean secureKeeper = args[0].equals("securekeeper");
    if (secureKeeper) {
      Class.forName("org.securekeeper.host.MaxBuffer").getMethod("raise").invoke(null);
    }
    if (System.getenv("COMPAT_VERIFIED") != null
        && args[2].startsWith("org.apache.curator.")
        && !args[2].endsWith(KILLS_A_LONE_SERVER)) {
      useCuratorsOwnLaunchers();
    }
    List<String> methods = List.of(args).subList(3, args.length);
    PostDiscoveryFilter chosen = test -> FilterResult.includedIf(isChosen(test, methods));
    var request =
        LauncherDiscoveryRequestBuilder.request()
            .selectors(DiscoverySelectors.selectClass(args[2]))
            .filters(chosen)
            .build();
    try (var results = new PrintStream(args[1], StandardCharsets.UTF_8)) {
      LauncherFactory.create()
          .execute(request, new Recorder(results, secureKeeper ? new Crossings() : () -> 0));
      results.println("end");
    }
    Runtime.getRuntime().halt(0); // tests leave threads behind
  }

  /**
   * For an ensemble, ZooKeeperServerEmbedded makes a QuorumPeer of its own, which has no ledger.
   */
  private static void useCuratorsOwnLaunchers() throws ReflectiveOperationException {
    Field embedded =
        Class.forName("org.apache.curator.test.TestingZooKeeperServer")
            .getDeclaredField("hasZooKeeperServerEmbedded");
    embedded.setAccessible(true);
    embedded.setBoolean(null, false);
  }

  private static boolean isChosen(TestDescriptor test, List<String> methods) {
    return methods.isEmpty()
        || test.getSource().orElse(null) instanceof MethodSource source
            && methods.contains(source.getMethodName());
  }
}
