package org.securekeeper.attest;

import java.io.ByteArrayOutputStream;
import java.net.ProtocolException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.securekeeper.attest.AttestationException.Reason;

/** HTTP GET with a bound on the time and the size of the whole reply. */
final class BoundedHttp {
  private final HttpClient client;
  private final Duration timeout;

  BoundedHttp(Duration timeout) {
    this.client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .build();
    this.timeout = timeout;
  }

  /** Returns the reply, whatever its status. */
  HttpResponse<byte[]> get(URI address) throws AttestationException {
    String failure = "cannot fetch collateral from " + address;
    // A request's own time-out ends with the headers, so the deadline is on the future.
    CompletableFuture<HttpResponse<byte[]>> reply =
        client.sendAsync(HttpRequest.newBuilder(address).build(), headers -> new Body());
    try {
      return reply.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw new AttestationException(
          Reason.COLLATERAL_UNAVAILABLE, failure, Objects.requireNonNullElse(e.getCause(), e));
    } catch (TimeoutException e) {
      throw new AttestationException(
          Reason.COLLATERAL_UNAVAILABLE,
          failure + ": no full reply within " + timeout.toMillis() + " ms");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AttestationException(Reason.COLLATERAL_UNAVAILABLE, failure, e);
    } finally {
      reply.cancel(true);
    }
  }

  private static final class Body implements HttpResponse.BodySubscriber<byte[]> {
    private final CompletableFuture<byte[]> result = new CompletableFuture<>();
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    @Override
    public CompletionStage<byte[]> getBody() {
      return result;
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      result.whenComplete(
          (body, failure) -> {
            if (failure != null) {
              subscription.cancel();
            }
          });
      subscription.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
      for (ByteBuffer buffer : buffers) {
        if (buffer.remaining() > Collateral.MAX_SIZE - bytes.size()) {
          onError(
              new ProtocolException("the reply has more than " + Collateral.MAX_SIZE + " bytes"));
          return;
        }
        byte[] chunk = new byte[buffer.remaining()];
        buffer.get(chunk);
        bytes.writeBytes(chunk);
      }
    }

    @Override
    public void onError(Throwable failure) {
      result.completeExceptionally(failure);
    }

    @Override
    public void onComplete() {
      result.complete(bytes.toByteArray());
    }
  }
}
