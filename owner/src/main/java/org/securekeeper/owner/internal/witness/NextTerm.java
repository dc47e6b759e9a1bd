package org.securekeeper.owner.internal.witness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.securekeeper.history.internal.ledger.Frontier;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.history.internal.ledger.Tip;
import org.securekeeper.history.internal.witness.WitnessStatus;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.owner.internal.state.Witnessing.Member;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * Begins a term: chooses its key, and makes a folder for each witness that is new. The caller has
 * ended the last term, and saves the state that it gets.
 *
 * @param kept the witnesses that stay
 * @param added the addresses of new ones
 * @param parent where their folders are made
 */
public record NextTerm(List<Member> kept, List<String> added, Path parent) {
  private static final int SALT_SIZE = 16;

  /** With the witnesses of {@code now} but those at {@code removed}. Changes nothing. */
  public static NextTerm plan(Witnessing now, List<String> removed, List<String> added, Path parent)
      throws IOException {
    List<Member> kept = new ArrayList<>(now.members());
    for (String address : normal(removed)) {
      if (!kept.removeIf(member -> member.address().equals(address))) {
        throw new BadInputException(
            address + " is not one of the witnesses " + now.addresses() + ".");
      }
    }
    NextTerm planned = new NextTerm(kept, normal(added), parent);
    Witnessing.requireUsable(planned.addresses());
    for (Path folder : planned.folders(now).values()) {
      SafeFiles.requireEmpty(folder);
    }
    return planned;
  }

  /** Of all its witnesses. A new one is marked, since it may take the address of one that goes. */
  public List<String> describe() {
    return Stream.concat(
            kept.stream().map(Member::address), added.stream().map(one -> one + " (new)"))
        .toList();
  }

  private List<String> addresses() {
    return Stream.concat(kept.stream().map(Member::address), added.stream()).toList();
  }

  private static List<String> normal(List<String> addresses) throws IOException {
    List<String> normal = new ArrayList<>();
    for (String address : addresses) {
      normal.add(Address.parse(address.strip()).toString());
    }
    return normal;
  }

  /** The folder of each new witness, by its address. {@code before} is of the last term. */
  public Map<String, Path> folders(Witnessing before) {
    Map<String, Path> folders = new LinkedHashMap<>();
    added.forEach(address -> folders.put(address, folderOf(before.made() + folders.size() + 1)));
    return folders;
  }

  private Path folderOf(int number) {
    return parent.resolve("witness-" + number);
  }

  /**
   * The first term of an era that starts from {@code seal}, under the newest keys of {@code state}.
   */
  public OwnerState beginEra(OwnerState state, Secrets secrets, Seal seal) throws IOException {
    Witnessing withEra = state.witnessing().beginning(state.keys().keySet(), seal);
    return begin(
        state.withWitnessing(withEra),
        secrets,
        seed(new Tip(seal.checkpoint(), Frontier.EMPTY), 0));
  }

  OwnerState begin(OwnerState state, Secrets secrets, byte[] seed) throws IOException {
    Witnessing before = state.witnessing();
    List<Member> fresh = new ArrayList<>();
    for (String address : added) {
      fresh.add(
          new Member(
              before.made() + fresh.size() + 1,
              address,
              Crypto.random(SALT_SIZE),
              before.term() + 1));
    }
    List<Member> all = Stream.concat(kept.stream(), fresh.stream()).toList();
    OwnerState next = state.withWitnessing(before.followedBy(all, Crypto.random(SALT_SIZE), seed));
    StorageKeys keys = new StorageKeys(secrets, state.deployment());
    for (Member member : fresh) {
      WitnessFolder.create(
          folderOf(member.number()),
          member.address(),
          keys.witness(member.salt()),
          firstState(next, keys, member));
    }
    return next;
  }

  static byte[] seed(Tip tip, long demanded) {
    return tip.writeTo(new WireWriter().u64(demanded)).toBytes();
  }

  /** What {@code member} has when it enters the present term. */
  static WitnessState firstState(OwnerState state, StorageKeys keys, Member member)
      throws MalformedMessageException {
    Witnessing now = state.witnessing();
    int index = now.addresses().indexOf(member.address());
    var membership =
        new Membership(
            state.keys().keySet(), now.term(), keys.term(now.salt()), index, now.members().size());
    WireReader seed = new WireReader(now.seed());
    return new WitnessState(membership, WitnessStatus.State.SERVING, seed.u64(), Tip.read(seed));
  }
}
