package org.securekeeper.cli;

/** Says on the standard error what does not stop a command. */
final class Warnings {
  private Warnings() {}

  static void print(String text) {
    System.err.println("warning: " + Terminal.printable(text));
  }
}
