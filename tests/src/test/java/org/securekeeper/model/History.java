package org.securekeeper.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A sequence of entries. It also serves as a checkpoint, as a seal, and as the state of a ledger,
 * whose index follows from it. Equal histories are one object, so identity stands for the head.
 */
final class History implements Comparable<History> {
  private final List<Entry> entries;
  private final List<History> prefixes;
  private final Map<Entry, History> successors = new HashMap<>();
  private final List<History> family;
  private final int serial;
  private final int floor;
  private final View view;

  private History(
      List<Entry> entries, List<History> shorter, List<History> family, int floor, View view) {
    this.entries = entries;
    this.prefixes = Lists.plus(shorter, this);
    this.family = family;
    this.serial = family.size();
    this.floor = floor;
    this.view = view;
    family.add(this);
  }

  static History empty() {
    return new History(List.of(), List.of(), new ArrayList<>(), Script.OLD_LEVEL, View.NOTHING);
  }

  History with(Entry entry) {
    int newFloor = entry instanceof Entry.Floor ? Script.NEW_LEVEL : floor;
    return successors.computeIfAbsent(
        entry, e -> new History(Lists.plus(entries, e), prefixes, family, newFloor, view.with(e)));
  }

  int size() {
    return entries.size();
  }

  /** Returns the entry at a point, which counts from 1. */
  Entry at(int point) {
    return entries.get(point - 1);
  }

  List<Entry> after(int point) {
    return entries.subList(point, size());
  }

  History through(int point) {
    return prefixes.get(point);
  }

  boolean contains(History prefix) {
    return prefix.size() <= size() && through(prefix.size()) == prefix;
  }

  int floor() {
    return floor;
  }

  View view() {
    return view;
  }

  /** Returns the point since which the tree has been as it is now. */
  int lastChange() {
    int point = size();
    while (point > 0 && !at(point).changesTree()) {
      point--;
    }
    return point;
  }

  /** Orders histories by when the search first met them, which is the same in every run. */
  @Override
  public int compareTo(History other) {
    return Integer.compare(serial, other.serial);
  }

  @Override
  public boolean equals(Object other) {
    return this == other;
  }

  /** Spreads the serials, since a list of small numbers hashes badly. */
  @Override
  public int hashCode() {
    return Integer.rotateLeft(serial * 0x9e3779b9, 13) * 0x85ebca6b;
  }

  @Override
  public String toString() {
    return entries.toString();
  }
}
