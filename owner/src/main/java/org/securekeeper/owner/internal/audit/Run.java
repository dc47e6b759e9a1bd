package org.securekeeper.owner.internal.audit;

/**
 * Entries that follow each other in an archive, and that the witnesses vouch for.
 *
 * @param skipped how many entries the files have before them
 * @param start the point that they follow
 * @param before the head that they follow
 * @param after the head of the last
 */
record Run(long skipped, long start, long count, byte[] before, byte[] after) {}
