package org.securekeeper.lying;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.READ_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.ExistsResponse;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.SetACLRequest;
import org.apache.zookeeper.proto.WatcherEvent;
import org.junit.jupiter.api.Test;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.lying.Connection.Stored;

/** What the host can still do in a verified deployment, it can. */
class StillNotPromisedTest extends VerifiedHost {
  @Test
  void aclsAndTheirVersionsAreTheHostsWord() throws Exception {
    write(create(A, OLD));
    Asked neverApplied = client.ask(OpCode.setACL, new SetACLRequest(A, READ_ACL_UNSAFE, 0));
    Reply reply = looked(neverApplied);
    ((ExistsResponse) reply.body()).getStat().setAversion(1);
    assertThat(neverApplied.gets(reply)).isEqualTo(OK);
    assertThat(serve(client.read(OpCode.getACL, A))).isEqualTo(OK);
  }

  @Test
  void theZxidInAReplysHeaderAndEventsAreTheHostsWord() throws Exception {
    Stored stored = write(create(A, OLD));
    Asked read = client.get(A);
    assertThat(client.hear(read.opcode(), looked(read).bytes(new ReplyHeader(read.xid(), 1234, 0))))
        .isEqualTo(OLD);
    assertThat(client.header.getZxid()).isEqualTo(1234);
    Reply deleted = new Reply(0, new WatcherEvent(2, 3, stored.path()), replica.vouch());
    assertThat(client.connection.tell(deleted.bytes(new ReplyHeader(-1, 0, 0)))).isNotEmpty();
  }

  @Test
  void theHostCanWriteTheConfiguration() throws Exception {
    Asked read = client.get("/zookeeper/config");
    GetDataResponse invented = new GetDataResponse("invented".getBytes(UTF_8), new Stat());
    assertThat(read.gets(looked(read).saying(invented))).isEqualTo("invented");
  }

  @Test
  void theHostCanFailAnyRequestWithAnErrorThatSaysNothingOfTheTree() throws Exception {
    write(create(A, OLD));
    Reply denied = new Reply(Code.NOAUTH.intValue(), null, replica.vouch());
    assertThat(client.get(A).gets(witnessed(replica, denied))).isEqualTo("error NOAUTH");
    Asked write = client.ask(Op.delete(A, 0));
    assertThat(write.gets(witnessed(replica, replica.fail(write, Code.NOTEMPTY, 0))))
        .isEqualTo("error NOTEMPTY");
  }

  @Test
  void aClientThatOnlyReadsCanBeKeptInThePastEvenAfterItsSessionHasEnded() throws Exception {
    write(create(A, OLD));
    Client reader = connect();
    Asked read = reader.get(A);
    Reply kept = looked(read);
    replica.end(reader.session);
    write(set(A, NEW, 0));
    assertThat(read.gets(kept)).isEqualTo(OLD);
    assertThat(reader.get(A).gets(kept)).isEqualTo(OLD);
  }

  @Test
  void aReadCanShowAWriteThatItsConnectionSentLaterWhichIsThenNotAcknowledged() throws Exception {
    write(create(A, OLD));
    Asked read = client.get(A);
    Asked write = client.ask(set(A, NEW, 0));
    Reply acknowledgement = committed(write);
    assertThat(serve(read)).isEqualTo(NEW);
    assertThat(write.gets(acknowledgement)).isEqualTo("closed LIE_STALE");
  }

  @Test
  void aWriteCanTakeEffectAfterOneWhoseFailureNoClientIsToldOf() throws Exception {
    Asked first = client.ask(create(A, NEW));
    Asked second = client.ask(create(B, NEW));
    replica.fail(first, Code.NOAUTH, 0);
    replica.succeed(second);
    Client reader = connect();
    assertThat(serve(reader.get(A))).isEqualTo("error NONODE");
    assertThat(serve(reader.get(B))).isEqualTo(NEW);
  }

  @Test
  void aRevokedClientsWriteCountsIfTheHostPutsItBeforeTheOwnersEntry() throws Exception {
    host.owner.state = host.owner.state.revoking(alice.chain().get(0));
    Intent floor = host.owner.floor();
    Asked write = client.ask(create(A, NEW));
    Reply reply = replica.succeed(write);
    replica.commit(replica.entry(0, floor));
    assertThat(write.gets(witnessed(replica, reply))).isEqualTo(A);
  }

  @Test
  void oneRolledBackWitnessOfThreeCanLoseAnAcknowledgedWrite() throws Exception {
    Replica fork = replica.fork();
    byte[] backup = witnesses.backUp(1);
    write(create(A, NEW));
    witnesses.restore(1, backup);
    Client reader = dial(fork);
    assertThat(reader.gets(fork.open(reader).anchoredBy(witnesses.anchor(fork, 1, 2))))
        .isEqualTo(OK);
    Asked read = reader.get(A);
    assertThat(read.gets(fork.look(read))).isEqualTo("error NONODE");
  }
}
