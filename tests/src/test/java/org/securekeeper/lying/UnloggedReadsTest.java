package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.MultiOperationRecord;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.GetDataRequest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.securekeeper.client.internal.receipt.Note;

/** The policy logs the node A, and a client colludes with the host to read it unseen. */
class UnloggedReadsTest extends VerifiedHost {
  private static final String RULES = "/** all: cn(\"alice\")\n";
  private static final String LOGGED = RULES + "log " + A + "\nkeep " + A + "\n";

  /** The enclave has passed nothing on, and the connection is still open. */
  private static final String NOTHING = "closed null";

  private Host.Box unlogged;
  private Client fromBefore;

  @BeforeEach
  void markIt() throws Exception {
    putInForce(RULES);
    write(create(A, OLD));
    unlogged = entry;
    fromBefore = client;
    putInForce(LOGGED);
    witnessed(replica, replica.commit(replica.entry(0, host.owner.floor())));
    write(set(A, NEW, 0));
  }

  private List<Asked> get() throws IOException {
    return client.askLogged(OpCode.getData, new GetDataRequest(A, false));
  }

  private Note noteOf(Asked write) throws Exception {
    return host.owner.open(write.intent().note());
  }

  @Test
  void theReadIsAnsweredOnceItsEntryIsWitnessed() throws Exception {
    List<Asked> both = get();
    assertThat(both.get(0).gets(committed(both.get(0)))).isEqualTo(NOTHING);
    assertThat(serve(both.get(1))).isEqualTo(NEW);

    Note note = noteOf(both.get(0));
    assertThat(note.kind()).isEqualTo(Note.Kind.READ);
    assertThat(note.subject().getName()).isEqualTo("CN=alice");
    assertThat(note.deeds())
        .singleElement()
        .extracting(Note.Deed::operation, Note.Deed::path)
        .containsExactly("getData", A);
  }

  @Test
  void theHostCannotDropTheEntry() throws Exception {
    assertThat(serve(get().get(1))).isEqualTo("closed LIE_ORDER");
  }

  @Test
  void anEntryThatNoMajorityHasWillNotDo() throws Exception {
    Asked entry = get().get(0);
    Reply reply = replica.succeed(entry);
    assertThat(entry.gets(reply.anchoredBy(witnesses.anchor(replica, 0)))).isEqualTo(UNWITNESSED);
  }

  @Test
  void anEntryInAForkWillNotDo() throws Exception {
    Replica fork = replica.fork();
    client = admit(fork, dial(fork));
    replica = fork.fork();
    connect();
    Asked entry = get().get(0);
    assertThat(entry.gets(witnessed(fork, fork.succeed(entry)))).isEqualTo(UNWITNESSED);
  }

  @Test
  void aReadThatTheLogShowsAsRefusedIsRefused() throws Exception {
    List<Asked> both = get();
    Reply failed = witnessed(replica, replica.fail(both.get(0), Code.NOAUTH, 0));
    assertThat(both.get(0).gets(failed)).isEqualTo("error NOAUTH");
    assertThat(serve(both.get(1))).isEqualTo(NOTHING);
  }

  @Test
  void theLogCannotSayThatANodeWasAbsentWhileItWasThere() throws Exception {
    Asked entry = get().get(0);
    assertThat(entry.gets(witnessed(replica, replica.fail(entry, Code.NONODE, 0))))
        .isEqualTo(UNVOUCHED);
  }

  @Test
  void aReadThatWasLoggedEarlierShowsNoLaterValue() throws Exception {
    List<Asked> both = get();
    both.get(0).gets(committed(both.get(0)));
    client = connect();
    write(set(A, NEW + " again", 1));
    assertThat(serve(both.get(1))).isEqualTo("closed LIE_ORDER");
  }

  @Test
  void anEnclaveFromBeforeTheMarkShowsNoLaterValue() throws Exception {
    assertThat(serve(fromBefore.get(A))).isEqualTo("closed UNKNOWN_KEY");
  }

  @Test
  void aReadThatIsHeldBackUntilTheNewKeysHaveComeIsNotAnswered() throws Exception {
    Asked early = fromBefore.get(A);
    unlogged.provision(host.owner);
    assertThat(serve(early)).isEqualTo("closed UNLOGGED");
  }

  @Test
  void noOtherWayToTheNodeOrItsVersionsIsUnlogged() throws Exception {
    String versions = "/zookeeper/securekeeper/versions/";
    List<List<Asked>> all = new ArrayList<>();
    for (int opcode :
        List.of(
            OpCode.exists,
            OpCode.getACL,
            OpCode.getChildren,
            OpCode.getChildren2,
            OpCode.getAllChildrenNumber)) {
      all.add(client.askLogged(opcode, new GetDataRequest(A, false)));
    }
    all.add(
        client.askLogged(
            OpCode.multiRead, new MultiOperationRecord(List.of(Op.getData(B), Op.getData(A)))));
    all.add(client.askLogged(OpCode.getData, new GetDataRequest(versions + "0x3" + A, false)));
    all.add(client.askLogged(OpCode.getChildren, new GetDataRequest(versions + "list" + A, false)));
    for (List<Asked> both : all) {
      assertThat(both).hasSize(2);
      assertThat(noteOf(both.get(0)).deeds()).extracting(Note.Deed::path).contains(A);
    }
    assertThat(client.askLogged(OpCode.getData, new GetDataRequest(B, false))).hasSize(1);
  }

  @Test
  void aDenialIsToldOnceItIsLoggedAndNamesNoNodeToTheHost() throws Exception {
    client = connectAs("mallory");
    List<Asked> only = get();
    assertThat(only)
        .singleElement()
        .satisfies(entry -> assertThat(entry.intent().paths()).isEmpty());
    assertThat(noteOf(only.get(0)).kind()).isEqualTo(Note.Kind.DENIED);
    assertThat(only.get(0).gets(committed(only.get(0)))).isEqualTo("error NOAUTH");
  }
}
