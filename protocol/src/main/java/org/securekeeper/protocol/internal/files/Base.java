package org.securekeeper.protocol.internal.files;

/**
 * Says of a data folder that it was imported while ZooKeeper still ran, and so lacks its {@link
 * Tail}.
 *
 * @param id 32 random hex digits, by which a tail names its base
 * @param zxid of the last transaction that the base includes
 * @param time of that transaction, or 0 if no log had it. It tells two ensembles' histories apart.
 */
public record Base(String id, long zxid, long time) {}
