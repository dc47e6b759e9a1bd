package org.securekeeper.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import org.securekeeper.bench.Session.Workload;

/** The load generator: one thread, and TLS 1.3 on BoringSSL. Any error reply fails the run. */
final class Generator implements AutoCloseable {

  private static final int PATIENCE_SECONDS = 300;

  private final EventLoopGroup loop = new EpollEventLoopGroup(1);
  private final Map<Path, SslContext> contexts = new ConcurrentHashMap<>();

  private static SslContext contextOf(Path client) {
    try {
      return SslContextBuilder.forClient()
          .sslProvider(SslProvider.OPENSSL)
          .protocols("TLSv1.3")
          .keyManager(client.resolve("cert.pem").toFile(), client.resolve("key.pem").toFile())
          .trustManager(client.resolve("ca.pem").toFile())
          .build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** In clear without {@code client}. */
  private Channel open(@Nullable Path client) {
    Channel channel =
        new Bootstrap()
            .group(loop)
            .channel(EpollSocketChannel.class)
            .option(ChannelOption.TCP_NODELAY, true)
            .handler(new ChannelInboundHandlerAdapter())
            .register()
            .syncUninterruptibly()
            .channel();
    if (client != null) {
      SslContext tls = contexts.computeIfAbsent(client, Generator::contextOf);
      SslHandler handler = tls.newHandler(channel.alloc()); // without a peer's name: no resumption
      handler.setHandshakeTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS);
      channel.pipeline().addLast(handler);
    }
    return channel;
  }

  /** The answer to a four-letter word; empty if there is none. */
  @SuppressWarnings("JdkObsolete") // the event loop writes the answer, and this thread reads it
  String word(Target target, int replica, String word) {
    StringBuffer answer = new StringBuffer();
    ChannelHandler reader =
        new ChannelInboundHandlerAdapter() {
          @Override
          public void channelActive(ChannelHandlerContext context) {
            context.writeAndFlush(Unpooled.copiedBuffer(word, US_ASCII));
          }

          @Override
          public void channelRead(ChannelHandlerContext context, Object message) {
            answer.append(((ByteBuf) message).toString(US_ASCII));
            ((ByteBuf) message).release();
          }

          @Override
          public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
          }
        };
    boolean clear = target.variant == Variant.PLAIN || target.variant.hasTenants();
    Channel channel = open(clear ? null : target.client);
    channel.pipeline().addLast(reader).connect(target.addresses.get(replica));
    channel.closeFuture().awaitUninterruptibly(10, TimeUnit.SECONDS);
    channel.close();
    return answer.toString();
  }

  /** Sessions with one ensemble, spread over its replicas. */
  final class Clients implements AutoCloseable {
    private final Target target;
    private final List<Session> sessions = new ArrayList<>();

    /** The replies to each client in the last run. */
    int[] counts = new int[0];

    /** How many got no session. */
    final int refused;

    /** All connect at once. */
    Clients(Target target, IntFunction<Target.Entrance> entrances, int count, int sessionSeconds) {
      this.target = target;
      for (int i = 0; i < count; i++) {
        Target.Entrance entrance = entrances.apply(i);
        Channel channel = open(target.variant == Variant.PLAIN ? null : entrance.client());
        Session session = new Session(channel, i, 1000 * sessionSeconds);
        sessions.add(session);
        channel
            .pipeline()
            .addLast(session)
            .connect(entrance.address())
            .addListener(
                done -> {
                  if (!done.isSuccess()) {
                    session.connected.completeExceptionally(done.cause());
                  }
                });
      }
      sessions.removeIf(session -> await(session.connected.handle((done, why) -> why != null)));
      refused = count - sessions.size();
    }

    /** Sends requests that are not measured. */
    void prepare(IntUnaryOperator count, Workload workload) {
      start(count, PATIENCE_SECONDS, Operations.IN_FLIGHT, 0, workload, new Histogram(3))
          .forEach(Generator::await);
    }

    /** Requests that go on, one every 5 ms from each client, until they are ended. */
    final class Watch {
      private final Histogram latencies = new Histogram(3);
      private final List<CompletableFuture<Integer>> runs;

      private Watch(Workload workload) {
        runs =
            start(
                client -> Integer.MAX_VALUE,
                PATIENCE_SECONDS,
                1000,
                5_000_000,
                workload,
                latencies);
      }

      /** The longest time from when a request was due until its reply, in milliseconds. */
      double end() {
        sessions.forEach(Session::stop);
        runs.forEach(Generator::await);
        return latencies.getMaxValue() / 1e6;
      }
    }

    Watch watch(Workload workload) {
      return new Watch(workload);
    }

    Map<String, Double> during(double seconds, int inFlight, Workload workload)
        throws InterruptedException {
      return run(client -> Integer.MAX_VALUE, seconds, inFlight, 0, workload);
    }

    Map<String, Double> times(IntUnaryOperator count, int inFlight, Workload workload)
        throws InterruptedException {
      return run(count, PATIENCE_SECONDS, inFlight, 0, workload);
    }

    Map<String, Double> atRate(double seconds, double perSecond, Workload workload)
        throws InterruptedException {
      return run(
          client -> Integer.MAX_VALUE,
          seconds,
          1000,
          (long) (1e9 * sessions.size() / perSecond),
          workload);
    }

    private Map<String, Double> run(
        IntUnaryOperator count, double seconds, int inFlight, long interval, Workload workload)
        throws InterruptedException {
      Histogram latencies = new Histogram(3);
      Meter meter = new Meter(target);
      var runs = start(count, seconds, inFlight, interval, workload, latencies);
      counts = runs.stream().mapToInt(Generator::await).toArray();
      return meter.figures(latencies);
    }

    private List<CompletableFuture<Integer>> start(
        IntUnaryOperator count,
        double seconds,
        int inFlight,
        long interval,
        Workload workload,
        Histogram latencies) {
      List<CompletableFuture<Integer>> runs = new ArrayList<>();
      long start = System.nanoTime();
      for (int i = 0; i < sessions.size(); i++) {
        var plan =
            new Session.Plan(
                workload,
                count.applyAsInt(i),
                start + (long) (seconds * 1e9),
                inFlight,
                interval,
                latencies);
        runs.add(sessions.get(i).run(plan, interval * i / sessions.size()));
      }
      return runs;
    }

    /** Hangs up on every second session, and closes the others in good order. */
    void scatter() {
      for (int i = 0; i < sessions.size(); i += 2) {
        sessions.get(i).hangUp();
      }
      close();
    }

    @Override
    public void close() {
      sessions.stream().map(Session::close).toList().forEach(Generator::await);
    }
  }

  Clients connect(Target target, int count) {
    return connect(target, count, 2 * PATIENCE_SECONDS);
  }

  /** The clients send no pings, so {@code sessionSeconds} must outlast their longest silence. */
  Clients connect(Target target, int count, int sessionSeconds) {
    return whole(new Clients(target, target::entranceOf, count, sessionSeconds), count);
  }

  /** All are one tenant's. */
  Clients connect(Target target, Target.Entrance tenant, int count) {
    return whole(new Clients(target, client -> tenant, count, 2 * PATIENCE_SECONDS), count);
  }

  private static Clients whole(Clients clients, int count) {
    if (clients.refused > 0) {
      throw new IllegalStateException(
          "%s refused %d of %d clients"
              .formatted(clients.target.variant.label, clients.refused, count));
    }
    return clients;
  }

  /** No client tries twice. */
  Clients connectWhoeverCan(Target target, int count) {
    return new Clients(target, target::entranceOf, count, 2 * PATIENCE_SECONDS);
  }

  private static <T> T await(CompletableFuture<T> future) {
    return future.orTimeout(2L * PATIENCE_SECONDS, TimeUnit.SECONDS).join();
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
  }
}
