package org.securekeeper.model;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a client asks for on one connection. A client's first connection starts its session, and
 * each later one resumes it.
 *
 * @param level the level of the bundle that the host gives this connection's entry enclave
 */
record Script(int client, int level, List<Request> requests) {
  static final int OLD_LEVEL = 0;
  static final int NEW_LEVEL = 1;

  /** All requests are about one node, and each write appends its own name to the node's value. */
  enum Request {
    CONNECT,
    READ,
    WRITE,
    /** A write that expects version 0. */
    CHECKED_WRITE;

    boolean isWrite() {
      return this == WRITE || this == CHECKED_WRITE;
    }
  }

  static Script of(int client, Request... afterConnect) {
    var requests = Stream.concat(Stream.of(Request.CONNECT), Stream.of(afterConnect));
    return new Script(client, NEW_LEVEL, requests.toList());
  }

  /** Names a request in a trace: A0 is the first connection's connect, and A1 follows it. */
  static String name(int connection, int request) {
    return Character.toString('A' + connection) + request;
  }

  /** Returns this script for a client whose rights only the old bundle grants. */
  Script revoked() {
    return new Script(client, OLD_LEVEL, requests);
  }

  int writesBefore(int request) {
    return (int) requests.stream().limit(request).filter(Request::isWrite).count();
  }
}
