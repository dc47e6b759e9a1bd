package org.securekeeper.attest;

import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.securekeeper.attest.AttestationException.Reason;

/** Where a verifier gets {@link Collateral}. It asks once for each hardware quote. */
@FunctionalInterface
public interface CollateralSource {
  /**
   * The collateral that one quote needs. Every field comes from a certificate already verified.
   *
   * @param fmspc the platform model, as 12 upper-case hex digits
   * @param ca the CA that certified the platform: {@code processor} or {@code platform}
   * @param rootCrl where the pinned root says that its revocation list is, if it does
   */
  record Request(String fmspc, String ca, @Nullable URI rootCrl) {}

  /**
   * Returns the collateral for {@code request}, unverified.
   *
   * @throws AttestationException if it is unavailable or malformed
   */
  Collateral fetch(Request request) throws AttestationException;

  /** Whether a setting names a {@linkplain #service service}, and not a {@linkplain #file file}. */
  static boolean isUrl(String setting) {
    return setting.contains("://");
  }

  /**
   * The source that a setting names.
   *
   * @throws IllegalArgumentException if it is a URL that {@link #service} does not take
   */
  static CollateralSource of(String setting) {
    return isUrl(setting) ? service(URI.create(setting)) : file(Path.of(setting));
  }

  /** Reads a file in the layout of {@link Collateral#toJson}, anew for each quote. */
  static CollateralSource file(Path file) {
    return request -> CollateralFile.read(file);
  }

  /**
   * Asks a PCCS or Intel's Provisioning Certification Service, by API version 4. Each request has
   * 10 seconds and 1 MiB, and follows no redirect. Intel's service does not offer the root's
   * revocation list, so on a 404 that is fetched from {@link Request#rootCrl}.
   *
   * @param address the service, with or without {@code /sgx/certification/v4}. With {@code
   *     ?update=early} it gives Intel's newest TCB evaluation, which is often a year ahead of the
   *     standard one.
   * @throws IllegalArgumentException unless it is a plain HTTP or HTTPS address
   */
  static CollateralSource service(URI address) {
    var service = new CollateralService(address, CollateralService.TIMEOUT);
    return request -> service.fetch(request.fmspc(), request.ca(), request.rootCrl());
  }

  /** Has no collateral, so that every hardware quote is refused with advice to configure some. */
  static CollateralSource none() {
    return request -> {
      throw new AttestationException(
          Reason.COLLATERAL_UNAVAILABLE,
          "collateral must be configured to verify a hardware quote: give a collateral file, or the address of a PCCS or of Intel's service");
    };
  }
}
