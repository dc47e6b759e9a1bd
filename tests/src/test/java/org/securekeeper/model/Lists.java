package org.securekeeper.model;

import java.util.ArrayList;
import java.util.List;

/** Changed copies of lists, since a state is never changed in place. */
final class Lists {
  private Lists() {}

  static <T> List<T> plus(List<T> list, T last) {
    var copy = new ArrayList<T>(list.size() + 1);
    copy.addAll(list);
    copy.add(last);
    return copy;
  }

  static <T> List<T> with(List<T> list, int index, T element) {
    var copy = new ArrayList<>(list);
    copy.set(index, element);
    return copy;
  }
}
