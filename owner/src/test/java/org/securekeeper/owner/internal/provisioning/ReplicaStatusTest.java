package org.securekeeper.owner.internal.provisioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.securekeeper.owner.Address;
import org.securekeeper.protocol.internal.messages.Occupancy;

class ReplicaStatusTest extends TwoReplicas {
  private static String brief(IntStream ids, IntFunction<String> state) {
    var keys = ids.boxed().collect(Collectors.toMap(id -> id, state::apply));
    return new ReplicaStatus("a:1", true, true, "", "", "", 1, keys, "", "", 0, 0, false, null)
        .keysInBrief();
  }

  @Test
  void eightKeysAreNamedOneByOneAndNineAreNot() {
    assertThat(brief(IntStream.rangeClosed(1, 8), id -> id < 8 ? "read" : "write"))
        .isEqualTo("1:read,2:read,3:read,4:read,5:read,6:read,7:read,8:write");
    assertThat(brief(IntStream.rangeClosed(1, 9), id -> id < 9 ? "read" : "write"))
        .isEqualTo("1-8:read,9:write");
  }

  @Test
  void aRotationAfterARekeyHasFourRuns() {
    assertThat(
            brief(
                IntStream.rangeClosed(1, 2001),
                id -> id < 500 ? "retired" : id == 1999 ? "write" : "read"))
        .isEqualTo("1-499:retired,500-1998:read,1999:write,2000-2001:read");
  }

  @Test
  void aRunHidesNoMissingKeyAndAHostCannotMakeTheLineLong() {
    assertThat(brief(IntStream.rangeClosed(1, 2001).filter(id -> id % 3 != 0), id -> "read"))
        .isEqualTo(
            "1-2:read,4-5:read,7-8:read,10-11:read,13-14:read,16-17:read,19-20:read,22-23:read,...");
  }

  @Test
  void aReplicaIsReadyWhetherItIsFullOrDoesNotSay() throws Exception {
    provision(owner, first, second);
    first.occupancy = new Occupancy(4, 4);
    second.ofRelease1 = true;
    assertThat(List.of(statusOf(first), statusOf(second)))
        .extracting(ReplicaStatus::ready, ReplicaStatus::maxClients, ReplicaStatus::full)
        .containsExactly(tuple(true, 4, true), tuple(true, 0, false));
  }

  private static ReplicaStatus statusOf(FakeReplica replica) throws IOException {
    return ReplicaStatus.ask(Address.parse(replica.address()));
  }
}
