package org.securekeeper.attest;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.securekeeper.attest.AttestationException.Reason;

/** Judges a platform by Intel's TCB info, version 3. */
final class TcbInfo {
  /** Of the levels that a platform reaches, the greatest in this order counts. */
  private static final Comparator<Level> ORDER =
      Comparator.comparing(Level::components, Arrays::compare).thenComparingInt(Level::pceSvn);

  private TcbInfo() {}

  /** Returns the verdict on {@code platform}. The caller has verified {@code info}'s signature. */
  static TcbVerdict judge(Json info, PckPlatform platform) throws AttestationException {
    info.expectKind("SGX", 3);
    if (info.number("tcbType") != 0) {
      throw info.malformed("only tcbType 0, comparison by component, is supported");
    }
    expectSame("FMSPC", info.hex("fmspc"), platform.fmspc());
    expectSame("PCE id", info.hex("pceId"), platform.pceId());
    List<Level> levels = new ArrayList<>();
    for (Json level : info.objects("tcbLevels")) {
      levels.add(Level.of(level));
    }
    Level best =
        levels.stream()
            .filter(level -> level.isReachedBy(platform))
            .max(ORDER)
            .orElseThrow(
                () ->
                    new AttestationException(
                        Reason.TCB_LEVEL,
                        "the platform is below every TCB level that Intel lists"));
    return TcbVerdict.of(best.entry());
  }

  private static void expectSame(String field, byte[] listed, byte[] certified)
      throws AttestationException {
    if (!Arrays.equals(listed, certified)) {
      throw new AttestationException(
          Reason.TCB_INFO_PLATFORM,
          "the TCB info is for "
              + field
              + " "
              + Bytes.hex(listed)
              + ", but the platform's is "
              + Bytes.hex(certified));
    }
  }

  private record Level(int[] components, int pceSvn, Json entry) {
    static Level of(Json entry) throws AttestationException {
      Json tcb = entry.object("tcb");
      List<Json> listed = tcb.objects("sgxtcbcomponents");
      if (listed.size() != PckPlatform.COMPONENTS) {
        throw entry.malformed("a level has " + listed.size() + " components");
      }
      int[] components = new int[listed.size()];
      for (int i = 0; i < components.length; i++) {
        components[i] = listed.get(i).number("svn");
      }
      return new Level(components, tcb.number("pcesvn"), entry);
    }

    boolean isReachedBy(PckPlatform platform) {
      return platform.pceSvn() >= pceSvn
          && IntStream.range(0, components.length)
              .allMatch(i -> platform.components()[i] >= components[i]);
    }
  }
}
