package org.securekeeper.history.internal.archive;

/**
 * The last part of a {@link Gap}, as one replica gives it to another.
 *
 * @param segment the bytes of a segment's file
 * @param stamps and of its stamps' file
 */
public record Piece(byte[] segment, byte[] stamps) {}
