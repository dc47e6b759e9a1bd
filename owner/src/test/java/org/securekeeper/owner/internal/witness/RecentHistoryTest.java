package org.securekeeper.owner.internal.witness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.securekeeper.history.internal.ledger.Backlog;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Frontier;
import org.securekeeper.history.internal.ledger.Point;
import org.securekeeper.history.internal.ledger.Tip;

class RecentHistoryTest {
  @Test
  void itGivesEachOfItsLastPointsAsItWasHoweverTheEntriesCame() {
    Random random = new Random(1);
    Checkpoint start = Checkpoint.first(1, 0, new byte[32]);
    RecentHistory recent = new RecentHistory(new Tip(start, Frontier.EMPTY));
    List<Point> all = new ArrayList<>(List.of(recent.last()));
    for (int count : new int[] {1, 14, 1, 40, 65_500, 3, 70_001, 5}) {
      byte[] digests = new byte[count * 32];
      random.nextBytes(digests);
      recent.add(RecentHistory.follow(recent.last(), new Backlog.Digests(all.size() - 1, digests)));
      for (int at = 0; at < digests.length; at += 32) {
        all.add(all.get(all.size() - 1).next(digests, at));
      }
      int oldest = Math.max(0, all.size() - 65_536);
      assertThat(recent.headAt(oldest - 1)).isNull();
      assertThat(recent.headAt(all.size())).isNull();
      for (int i = 0; i < Math.min(40, all.size()); i++) {
        for (Point was : List.of(all.get(oldest + i), all.get(all.size() - 1 - i))) {
          assertThat(recent.headAt(was.size())).isEqualTo(was.head());
          assertThat(recent.frontierAt(was.size()).root()).isEqualTo(was.frontier().root());
        }
      }
    }
  }
}
