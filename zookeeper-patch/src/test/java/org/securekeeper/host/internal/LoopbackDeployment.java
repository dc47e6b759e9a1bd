package org.securekeeper.host.internal;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLSocket;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.ClientX509Util;
import org.securekeeper.host.internal.connection.EnclaveTls;
import org.securekeeper.host.internal.connection.FirstBytes;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.deployment.SessionSettings;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.host.internal.enclave.PoolLimits;
import org.securekeeper.host.internal.provisioning.KeyFolder;
import org.securekeeper.host.internal.provisioning.SealedKeys;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Images;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.folder.ClientFolder;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.provisioning.Delivery;
import org.securekeeper.protocol.internal.EnclaveKind;

/** A new owner and its deployment, in real enclaves behind a loopback port. No ZooKeeper runs. */
public final class LoopbackDeployment implements AutoCloseable {
  /** One for all tests, since a process can hold one native library. */
  public static final EnclaveFactory ENCLAVES = enclaves();

  private static final Deployment.Machine MACHINE =
      new Deployment.Machine(
          ENCLAVES,
          Runnable::run,
          Executors.newSingleThreadExecutor(),
          Executors.newSingleThreadExecutor());

  public final Deployment deployment;
  public final KeyFolder keyFolder;

  /** The subjects of the clients whose certificates an enclave has accepted. */
  public final List<String> accepted = new CopyOnWriteArrayList<>();

  private final Path folder;
  private final OwnerFolder owner;
  private final EventLoopGroup loop = new NioEventLoopGroup(1);
  private final int port;

  public LoopbackDeployment(Path folder) throws Exception {
    this.folder = folder;
    Set<String> approved = new HashSet<>();
    for (EnclaveKind kind : EnclaveKind.values()) {
      approved.add(HexFormat.of().formatHex(ENCLAVES.measurement(kind)));
    }
    OwnerFolder.create(
        folder.resolve("owner"), new OwnerFolder.Options(null, true, approved, List.of(), null));
    owner = OwnerFolder.open(folder.resolve("owner"));
    keyFolder = new KeyFolder(folder.resolve("keys"), ENCLAVES.platform().images());
    deployment =
        new Deployment(
            MACHINE,
            new Deployment.Start(owner.state().ownership(1).deployment(), keyFolder, null, null),
            new PoolLimits(1, 0, 8, 8),
            new SessionSettings("SHA1"));
    port = listen();
  }

  private static EnclaveFactory enclaves() {
    try {
      Images images = Images.in(Path.of(System.getProperty("project.root"), "dist/lib/native"));
      return new EnclaveFactory(new Enclaves(images, new byte[Enclaves.MACHINE_KEY_SIZE]));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private int listen() {
    var server =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInitializer<SocketChannel>() {
                  @Override
                  protected void initChannel(SocketChannel channel) {
                    channel
                        .pipeline()
                        .addLast(new FirstBytes(deployment.provisioning(), new Port()));
                  }
                });
    Channel bound =
        server.bind(InetAddress.getLoopbackAddress(), 0).syncUninterruptibly().channel();
    return ((InetSocketAddress) bound.localAddress()).getPort();
  }

  /** Gives {@code replica}, which need not be this owner's, a bundle. */
  public void provision(LoopbackDeployment replica) throws Exception {
    Address address = new Address("127.0.0.1", replica.port);
    owner.save(owner.state().admitting(List.of(address.toString()), List.of()));
    Delivery.of(owner, owner.secrets(null))
        .deliver(address, owner.state().replicas().get(address.toString()));
  }

  /** Gives its own replica a bundle, and returns what the enclaves sealed. */
  public SealedKeys provision() throws Exception {
    provision(this);
    return deployment.provisioning().keys();
  }

  /** Issues a client's certificate. The client trusts the server CA of {@code server}'s owner. */
  public SSLSocket connect(String name, LoopbackDeployment server) throws Exception {
    ClientFolder.issue(owner, owner.secrets(null), name, Duration.ofDays(1), folder.resolve(name));
    var config = new ZKClientConfig(folder.resolve(name).resolve("client.properties"));
    config.setProperty(
        "zookeeper.ssl.trustStore.location",
        server.folder.resolve("owner/server-ca.pem").toString());
    config.setProperty("zookeeper.ssl.trustStore.type", "PEM");
    try (var tls = new ClientX509Util()) {
      var socket =
          (SSLSocket)
              tls.createSSLContext(config)
                  .getSocketFactory()
                  .createSocket("127.0.0.1", server.port);
      socket.setSoTimeout(60_000);
      return socket;
    }
  }

  /** Takes effect with the next bundle. */
  public void revoke(String name) throws IOException {
    owner.save(owner.state().revoking(name));
  }

  /** The present value of each of the deployment's gauges. */
  public Map<String, Object> metrics() {
    var provider = new org.apache.zookeeper.metrics.impl.DefaultMetricsProvider();
    deployment.registerMetrics(provider.getRootContext());
    Map<String, Object> values = new HashMap<>();
    provider.dump(values::put);
    return values;
  }

  @Override
  public void close() throws IOException {
    loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
    owner.close();
  }

  private final class Port implements FirstBytes.Port, EnclaveTls.Client {
    @Override
    public boolean answersInClear(int word) {
      return false;
    }

    @Override
    public boolean startTls(ChannelHandlerContext context) {
      context.pipeline().addLast(new EnclaveTls(deployment, deployment.handshakes(), this));
      return true;
    }

    @Override
    public String role() {
      return "standalone";
    }

    @Override
    public boolean authenticate(Certificate[] chain) {
      return accepted.add(((X509Certificate) chain[0]).getSubjectX500Principal().getName());
    }

    @Override
    public void handshakeFailed() {}

    @Override
    public boolean isThrottled() {
      return false;
    }
  }
}
