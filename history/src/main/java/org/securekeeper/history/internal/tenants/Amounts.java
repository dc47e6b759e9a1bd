package org.securekeeper.history.internal.tenants;

import java.util.Arrays;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/** A number for each {@link Limit}: what a tenant may use, or what it does. */
public final class Amounts {
  public static final Amounts NONE = of(limit -> 0);
  public static final Amounts DEFAULT_LIMITS = of(Limit::byDefault);

  private final long[] numbers;

  private Amounts(long[] numbers) {
    this.numbers = numbers;
  }

  public static Amounts of(ToLongFunction<Limit> numberOf) {
    return new Amounts(Stream.of(Limit.values()).mapToLong(numberOf).toArray());
  }

  @SuppressWarnings("EnumOrdinal") // it is asked on every request
  public long get(Limit limit) {
    return numbers[limit.ordinal()];
  }

  /** With each number of {@code changes} that is not 0. */
  public Amounts with(Amounts changes) {
    return of(limit -> changes.get(limit) == 0 ? get(limit) : changes.get(limit));
  }

  byte[] encode() {
    WireWriter out = new WireWriter();
    Arrays.stream(numbers).forEach(out::u64);
    return out.toBytes();
  }

  /** A later release may add to the end. */
  static Amounts decode(byte[] bytes) throws MalformedMessageException {
    WireReader in = new WireReader(bytes);
    long[] numbers = new long[Limit.values().length];
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = in.u64();
    }
    return new Amounts(numbers);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Amounts amounts && Arrays.equals(numbers, amounts.numbers);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(numbers);
  }

  @Override
  public String toString() {
    return Stream.of(Limit.values())
        .map(limit -> limit.word() + "=" + get(limit))
        .collect(Collectors.joining(" "));
  }
}
