package org.securekeeper.promises;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * The build that these tests run on: today's, or one on which each {@link Regression} must fail.
 */
final class Subject implements InvocationInterceptor {
  private static final String FAULTY = System.getProperty("faulty.build");

  static final Build BUILD = FAULTY == null ? Build.TODAY : new Build(Path.of(FAULTY), Map.of());

  static Ensemble ensemble(Path folder, int replicas) throws Exception {
    return new Ensemble(folder, replicas, Options.of(), BUILD);
  }

  static Product.Result asOwner(Path owner, Object... arguments) throws Exception {
    return BUILD.runBriefly(
        Stream.concat(Stream.of(arguments), Stream.of("--owner", owner)).toArray());
  }

  /** Copies a folder that holds only files. */
  static Path copy(Path folder, Path target) throws IOException {
    Files.createDirectories(target);
    for (String name : folder.toFile().list()) {
      Files.copy(folder.resolve(name), target.resolve(name), StandardCopyOption.REPLACE_EXISTING);
    }
    return target;
  }

  static void write(Credentials client, Ensemble ensemble, String path) throws Exception {
    try (ZooKeeper zk = client.connect(ensemble.connectString())) {
      zk.create(path, path.getBytes(UTF_8), OPEN_ACL_UNSAFE, PERSISTENT);
    }
  }

  /** That {@code client} reads what {@link #write} wrote. */
  static void assertReads(Credentials client, Ensemble ensemble, String path) throws Exception {
    try (ZooKeeper zk = client.connect(ensemble.connectString())) {
      assertThat(zk.getData(path, false, null)).asString(UTF_8).isEqualTo(path);
    }
  }

  static boolean getsASession(Credentials client, Ensemble ensemble) throws Exception {
    try (RawClient raw = new RawClient(client.sslContext(true), ensemble.port())) {
      return raw.connect(0, new byte[16]).getSessionId() != 0;
    } catch (IOException refused) {
      return false;
    }
  }

  /**
   * Stops the one replica, and starts it on another data folder. It then waits for keys or serves.
   */
  static void restartOn(Ensemble ensemble, Path data) throws Exception {
    ensemble.stop();
    SafeFiles.deleteTree(ensemble.host(1).resolve("data"));
    Files.move(data, ensemble.host(1).resolve("data"));
    ensemble.launchWaitsForKeys(1, BUILD);
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    if (FAULTY == null) {
      test.proceed();
    } else {
      assertThatThrownBy(test::proceed, "on the faulty build")
          .hasMessageContaining(method.getExecutable().getAnnotation(Regression.class).value());
    }
  }
}
