package org.securekeeper.host.internal.probes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Answers one HTTP request for {@code /alive} or {@code /ready}, and closes. No answer repeats
 * anything of the request. Netty's HTTP codec is not used because ZooKeeper's distribution, in
 * which the server jar must work, does not have it.
 */
final class ProbeHandler extends SimpleChannelInboundHandler<ByteBuf> {
  static final int REQUEST_BYTES_MAX = 4096;

  private static final Pattern REQUEST_LINE =
      Pattern.compile("([A-Z]+) ([^ ?]+)(?:\\?[^ ]*)? HTTP/1\\.[01]\r?\n");

  private final Health health;
  private final StringBuilder request = new StringBuilder();
  private boolean answered;

  ProbeHandler(Health health) {
    this.health = health;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf input) {
    if (answered) {
      return;
    }
    int size = Math.min(input.readableBytes(), REQUEST_BYTES_MAX - request.length());
    request.append(input.readCharSequence(size, ISO_8859_1));
    String answer;
    if (request.indexOf("\n\r\n") >= 0 || request.indexOf("\n\n") >= 0) {
      answer = answer();
    } else if (request.length() == REQUEST_BYTES_MAX) {
      answer = response("431 Request Header Fields Too Large", "the request is too long");
    } else {
      return;
    }
    answered = true;
    context
        .writeAndFlush(Unpooled.copiedBuffer(answer, ISO_8859_1))
        .addListener(ChannelFutureListener.CLOSE);
  }

  private String answer() {
    Matcher line = REQUEST_LINE.matcher(request);
    if (!line.lookingAt()) {
      return response("400 Bad Request", "this port speaks plain HTTP");
    }
    if (!line.group(1).matches("GET|HEAD|OPTIONS")) { // HAProxy asks with OPTIONS by default
      return response("405 Method Not Allowed", "use GET");
    }
    return switch (line.group(2)) {
      case "/alive" -> response("200 OK", "alive");
      case "/ready" -> {
        String problem = health.problem();
        yield problem.isEmpty()
            ? response("200 OK", "ready")
            : response("503 Service Unavailable", "not ready: " + problem);
      }
      default -> response("404 Not Found", "ask for /alive or /ready");
    };
  }

  private String response(String status, String text) {
    return String.join(
        "\r\n",
        "HTTP/1.1 " + status,
        "Allow: GET, HEAD, OPTIONS",
        "Cache-Control: no-store",
        "Connection: close",
        "Content-Type: text/plain",
        "Content-Length: " + (text.length() + 1),
        "",
        request.indexOf("HEAD ") == 0 ? "" : text + "\n");
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    context.close();
  }
}
