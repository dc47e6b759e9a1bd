package org.securekeeper.model;

import java.util.EnumSet;
import java.util.Set;

/** The rules that are in force in one search. */
record Guards(Set<Guard> inForce) {
  static Guards all() {
    return new Guards(EnumSet.allOf(Guard.class));
  }

  static Guards without(Guard removed) {
    return new Guards(EnumSet.complementOf(EnumSet.of(removed)));
  }

  boolean has(Guard guard) {
    return inForce.contains(guard);
  }

  /** Makes the check that a guard stands for. A guard that was removed lets everything pass. */
  boolean pass(Guard guard, boolean condition) {
    return condition || !has(guard);
  }
}
