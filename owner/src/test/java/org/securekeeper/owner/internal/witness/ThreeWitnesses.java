package org.securekeeper.owner.internal.witness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.owner.internal.MemoryOwner;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.state.Witnessing;

/** An owner whose three witnesses run, and have an empty history with floor 1. */
abstract class ThreeWitnesses {
  @TempDir Path folder;
  final List<RunningWitness> all = new ArrayList<>();
  MemoryOwner owner;
  RunningWitness first;
  RunningWitness second;
  RunningWitness third;
  Chain empty;

  @BeforeEach
  void start() throws Exception {
    owner = new MemoryOwner(folder.resolve("owner"));
    Set<String> addresses = new LinkedHashSet<>();
    while (addresses.size() < 3) {
      addresses.add(RunningWitness.freeAddress());
    }
    Seal era = new Seal(Checkpoint.first(1, 0, new byte[32]), new byte[16]);
    owner.save(
        NextTerm.plan(Witnessing.NONE, List.of(), List.copyOf(addresses), folder)
            .beginEra(owner.state(), owner.secrets, era));
    first = run(1);
    second = run(2);
    third = run(3);
    empty = Chain.from(era.checkpoint(), termKey());
  }

  RunningWitness run(int number) throws Exception {
    all.add(new RunningWitness(folder.resolve("witness-" + number)));
    return all.get(all.size() - 1);
  }

  byte[] termKey() {
    return new StorageKeys(owner.secrets, owner.state().deployment())
        .term(owner.state().witnessing().salt());
  }

  Panel panel() {
    return new Panel(owner, owner.secrets);
  }

  @AfterEach
  void stop() throws Exception {
    for (RunningWitness one : all) {
      one.close();
    }
  }
}
