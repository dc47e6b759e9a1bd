package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.securekeeper.attest.AttestationException.Reason;

/** Collateral from a PCCS or from Intel's Provisioning Certification Service, API version 4. */
final class CollateralService {
  static final Duration TIMEOUT = Duration.ofSeconds(10);

  private static final String API = "/sgx/certification/v4";
  private static final int OK = 200;
  private static final int NOT_FOUND = 404;

  private final URI base;

  /** Chooses between Intel's newest TCB evaluation and the one that it gives by default. */
  private final @Nullable String query;

  private final Duration timeout;

  CollateralService(URI address, Duration timeout) {
    query = address.getRawQuery();
    if (!isHttp(address)
        || address.getRawUserInfo() != null
        || (query != null && !query.matches("update=(early|standard)"))
        || address.getRawFragment() != null) {
      throw new IllegalArgumentException(
          "a collateral service's address is http[s]://HOST[:PORT][/PATH][?update=early], with no user or other query");
    }
    String trimmed = address.toString().replaceFirst("/*(\\?.*)?$", "");
    this.base = URI.create(trimmed + (trimmed.endsWith(API) ? "" : API) + "/");
    this.timeout = timeout;
  }

  Collateral fetch(String fmspc, String ca, @Nullable URI rootCrl) throws AttestationException {
    BoundedHttp http = new BoundedHttp(timeout);
    HttpResponse<byte[]> tcb = ok(http.get(base.resolve("tcb?fmspc=" + fmspc + queryAfter("&"))));
    HttpResponse<byte[]> qe = ok(http.get(base.resolve("qe/identity" + queryAfter("?"))));
    HttpResponse<byte[]> pckCrl = ok(http.get(base.resolve("pckcrl?ca=" + ca + "&encoding=der")));
    return new Collateral(
        crl(rootCrl(http, rootCrl)),
        crl(pckCrl),
        chain(pckCrl, "SGX-PCK-CRL-Issuer-Chain"),
        document(tcb, "tcbInfo", "TCB-Info-Issuer-Chain"),
        document(qe, "enclaveIdentity", "SGX-Enclave-Identity-Issuer-Chain"));
  }

  private String queryAfter(String separator) {
    return query == null ? "" : separator + query;
  }

  private HttpResponse<byte[]> rootCrl(BoundedHttp http, @Nullable URI published)
      throws AttestationException {
    HttpResponse<byte[]> reply = http.get(base.resolve("rootcacrl"));
    if (reply.statusCode() == NOT_FOUND && published != null && isHttp(published)) {
      return ok(http.get(published));
    }
    return ok(reply);
  }

  private static boolean isHttp(URI address) {
    String scheme = address.getScheme();
    return ("http".equals(scheme) || "https".equals(scheme))
        && address.getHost() != null
        && address.getPort() <= 0xffff;
  }

  private static HttpResponse<byte[]> ok(HttpResponse<byte[]> reply) throws AttestationException {
    if (reply.statusCode() != OK) {
      throw new AttestationException(
          Reason.COLLATERAL_UNAVAILABLE,
          "cannot fetch collateral from " + reply.uri() + ": HTTP status " + reply.statusCode());
    }
    return reply;
  }

  /** A PCCS sends some lists as hex. No list in DER consists of hex digits alone. */
  private static byte[] crl(HttpResponse<byte[]> reply) {
    String text = new String(reply.body(), US_ASCII).strip();
    boolean hex = text.length() % 2 == 0 && text.chars().allMatch(HexFormat::isHexDigit);
    return hex ? Bytes.unhex(text) : reply.body();
  }

  private static Collateral.Document document(
      HttpResponse<byte[]> reply, String member, String chainHeader) throws AttestationException {
    String text = new String(reply.body(), UTF_8);
    String subject = "reply from " + reply.uri();
    byte[] signature = Json.parse(text, subject).hex("signature");
    return new Collateral.Document(
        Json.verbatim(text, member, subject), signature, chain(reply, chainHeader));
  }

  private static String chain(HttpResponse<byte[]> reply, String header)
      throws AttestationException {
    String failure = "the reply from " + reply.uri() + " has no valid " + header + " header";
    String value =
        reply
            .headers()
            .firstValue(header)
            .orElseThrow(() -> new AttestationException(Reason.MALFORMED_COLLATERAL, failure));
    try {
      // This is percent-encoding, not a form: a plus sign belongs to the base64.
      return URLDecoder.decode(value.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new AttestationException(Reason.MALFORMED_COLLATERAL, failure, e);
    }
  }
}
