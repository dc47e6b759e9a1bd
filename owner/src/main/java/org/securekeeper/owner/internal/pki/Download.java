package org.securekeeper.owner.internal.pki;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.MachineException;

/** The bytes of a file or of an HTTP URL, within limits of size and time. */
public final class Download {
  private static final int OK = 200;
  private static final int SIZE_MAX = 16 << 20;
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private Download() {}

  /** The location to keep for one that a user typed. A file is kept by its absolute path. */
  public static String location(String typed) throws BadInputException {
    if (!isUrl(typed)) {
      return Path.of(typed).toAbsolutePath().normalize().toString();
    }
    if (!typed.matches("(?i)https?://[^\\s/@]+(/\\S*)?")) {
      throw new BadInputException(
          "A URL must start with http:// or https://, and have no password or space in it.");
    }
    return typed;
  }

  private static boolean isUrl(String location) {
    return location.contains("://");
  }

  static byte[] of(String location) throws IOException {
    return isUrl(location) ? limited(fetch(location), location) : ofFile(Path.of(location));
  }

  static byte[] ofFile(Path file) throws IOException {
    if (!Files.exists(file) || Files.isDirectory(file)) {
      throw new BadInputException("There is no file " + file + ".");
    }
    return limited(read(Files.newInputStream(file)), file);
  }

  private static byte[] limited(byte[] bytes, Object location) throws BadInputException {
    if (bytes.length > SIZE_MAX) {
      throw new BadInputException(location + " has more than " + (SIZE_MAX >> 20) + " MiB.");
    }
    return bytes;
  }

  private static byte[] read(InputStream source) throws IOException {
    try (source) {
      return source.readNBytes(SIZE_MAX + 1);
    }
  }

  /** A request's own time limit ends with the headers, so the whole has one too. */
  private static byte[] fetch(String url) throws IOException {
    var request = HttpRequest.newBuilder(URI.create(url)).timeout(PATIENCE).build();
    var reply = Http.CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofInputStream());
    try {
      return reply.thenApplyAsync(Download::body).get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      String why = Objects.requireNonNullElse(cause.getMessage(), "no connection");
      throw new MachineException("Cannot fetch " + url + ": " + why + ".", cause);
    } catch (TimeoutException | InterruptedException e) {
      throw new MachineException(
          "Cannot fetch " + url + ": no full reply within " + PATIENCE.toSeconds() + " s.", e);
    } finally {
      if (!reply.cancel(true) && !reply.isCompletedExceptionally()) {
        reply.join().body().close();
      }
    }
  }

  private static byte[] body(HttpResponse<InputStream> reply) {
    try {
      if (reply.statusCode() != OK) {
        throw new MachineException("the answer has the status " + reply.statusCode());
      }
      return read(reply.body());
    } catch (IOException e) {
      throw new CompletionException(e);
    }
  }

  /** Made on first use, since it starts a thread. */
  private static final class Http {
    static final HttpClient CLIENT =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();
  }
}
