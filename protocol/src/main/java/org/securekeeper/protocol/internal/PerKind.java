package org.securekeeper.protocol.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * One value for each kind of enclave. Messages and files list such values in the order of the
 * kinds. Only this class knows that, so that all other code asks by kind.
 */
public record PerKind<T>(List<T> inOrder) {
  /** Gives the value for one kind. */
  public interface Source<T, E extends Exception> {
    T of(EnclaveKind kind) throws E;
  }

  private static final List<EnclaveKind> KINDS = List.of(EnclaveKind.values());

  public static final int COUNT = KINDS.size();

  public PerKind {
    if (inOrder.size() != COUNT) {
      throw new IllegalArgumentException("there are " + COUNT + " kinds of enclave");
    }
    inOrder = List.copyOf(inOrder);
  }

  /** Asks {@code source} for each kind in turn, and stops at its first failure. */
  public static <T, E extends Exception> PerKind<T> from(Source<T, E> source) throws E {
    List<T> values = new ArrayList<>();
    for (EnclaveKind kind : KINDS) {
      values.add(source.of(kind));
    }
    return new PerKind<>(values);
  }

  /** {@code values} must have every kind. */
  public static <T> PerKind<T> of(Map<EnclaveKind, T> values) {
    return new PerKind<>(KINDS.stream().map(values::get).toList());
  }

  public T get(EnclaveKind kind) {
    return inOrder.get(KINDS.indexOf(kind));
  }
}
