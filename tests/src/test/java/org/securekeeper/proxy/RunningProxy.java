package org.securekeeper.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Product;

/** `securekeeper proxy` on a port of its own choice. */
record RunningProxy(Process process, Path output, int port) implements AutoCloseable {
  static RunningProxy start(Path folder, String servers, Object... flags) throws IOException {
    Path output = Files.createTempFile(folder, "proxy", ".log");
    Stream<Object> command = Stream.of("proxy", "--listen", 0, "--server", servers);
    Process process =
        Product.start(Product.command(Stream.concat(command, Stream.of(flags)).toArray()), output);
    await().until(() -> Product.read(output).contains("attesting") || !process.isAlive());
    Matcher line =
        Pattern.compile("Listening on 127\\.0\\.0\\.1:(\\d+),").matcher(Product.read(output));
    assertThat(line.find()).as(Product.read(output)).isTrue();
    return new RunningProxy(process, output, Integer.parseInt(line.group(1)));
  }

  /** ZooKeeper's own client, without TLS. */
  ZooKeeper connect() throws Exception {
    return Credentials.connect("127.0.0.1:" + port, event -> {}, new ZKClientConfig(), false);
  }

  String log() {
    return Product.read(output);
  }

  void awaitLog(String text) {
    await().untilAsserted(() -> assertThat(log()).contains(text));
  }

  @Override
  public void close() {
    Product.stop(process.toHandle());
  }
}
