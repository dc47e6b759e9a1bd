package org.securekeeper.client.internal.receipt;

import java.time.Instant;
import java.util.List;

/**
 * A checkpoint that a quorum of witnesses has cosigned.
 *
 * @param earliest the first time among the valid cosignatures
 * @param latest the last such time. The history was this long by then, if any signer is honest.
 * @param witnesses the names of the keys that signed, as {@code HOST:PORT}, with one for each key
 */
public record Cosigned(
    String origin,
    long size,
    byte[] root,
    Instant earliest,
    Instant latest,
    List<String> witnesses) {}
