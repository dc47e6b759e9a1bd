package org.securekeeper.owner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.securekeeper.owner.internal.charter.CouncilClauses;
import org.securekeeper.owner.internal.charter.Docket;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.folder.JointStore;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.meeting.Meeting;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.members.Keyholder;
import org.securekeeper.owner.internal.state.Merge;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** A shared folder on an insecure platform, and its members, whose folders lie beside it. */
public record SharedOwner(Path folder, List<Keyholder> members) {
  public interface Step {
    void in(Meeting meeting) throws Exception;
  }

  public interface Change {
    OwnerState of(OwnerState state) throws Exception;
  }

  public static Keyholder keyholder(Path home, Keyholder.Role role, String name) throws Exception {
    Keyholder.create(home, role, name, null);
    return Keyholder.open(home, role, null);
  }

  public static List<Keyholder> newMembers(Path parent, String... names) throws Exception {
    List<Keyholder> all = new ArrayList<>();
    for (String name : names) {
      all.add(keyholder(parent.resolve(name), Keyholder.Role.MEMBER, name));
    }
    return all;
  }

  public static Council councilOf(int threshold, List<Keyholder> members) {
    return new Council(threshold, members.stream().map(Keyholder::card).toList(), List.of());
  }

  public static SharedOwner create(Path folder, int threshold, List<Keyholder> members)
      throws Exception {
    var sharing = new OwnerFolder.Sharing(councilOf(threshold, members), List.of());
    OwnerFolder.create(
        folder,
        new OwnerFolder.Options(
            null, true, Set.of(MemoryOwner.APPROVED), List.of(), null, sharing));
    return new SharedOwner(folder, members);
  }

  /** Of alice, bob and carol. */
  public static SharedOwner twoOfThree(Path parent) throws Exception {
    return create(parent.resolve("owner"), 2, newMembers(parent, "alice", "bob", "carol"));
  }

  public Keyholder member(String name) {
    return members.stream().filter(one -> one.name().equals(name)).findFirst().orElseThrow();
  }

  /** {@code names} are those present, with spaces between. */
  public void meet(String names, Step step) throws Exception {
    meet(
        Stream.of(names.split(" ")).filter(name -> !name.isEmpty()).map(this::member).toList(),
        "a command",
        step);
  }

  public void meet(List<Keyholder> present, String command, Step step) throws Exception {
    try (OwnerFolder owner = OwnerFolder.open(folder)) {
      JointStore store = owner.joint().orElseThrow();
      Meeting meeting = new Meeting(store, present, command, store.chain().deployment());
      meeting.remember();
      step.in(meeting);
    }
  }

  /** Returns its id. Those named have approved it. */
  public String propose(String names, Change change) throws Exception {
    List<String> id = new ArrayList<>();
    meet(
        names,
        meeting ->
            id.add(
                meeting.propose(meeting.store().draft(change.of(meeting.store().state()))).id()));
    return id.get(0);
  }

  public void apply(String names, String id) throws Exception {
    meet(names, meeting -> meeting.apply(new Docket(meeting.store().chain()).motion(id)));
  }

  /** By alice and bob. */
  public String pass(Change change) throws Exception {
    String id = propose("alice bob", change);
    apply("", id);
    return id;
  }

  /** By alice and bob, who then remember it. */
  public void pass(Council next) throws Exception {
    meet(
        "alice bob",
        meeting ->
            meeting.apply(
                meeting.propose(CouncilClauses.with(meeting.store().chain().clauses(), next))));
  }

  /** Returns the hash of a made-up key that this member has revoked. */
  public String revoke(String member) throws Exception {
    String key = Sha256.hex(Crypto.random(8));
    meet(
        member,
        meeting -> meeting.revoke(Merge.with(meeting.store().state(), 0, 0, 0, List.of(key))));
    return key;
  }

  public Governance governance() throws IOException {
    return Governance.read(folder);
  }

  public OwnerState state() throws IOException {
    try (OwnerFolder owner = OwnerFolder.openReadOnly(folder)) {
      return owner.state();
    }
  }

  public Path fileOf(String proposal, String name) {
    return folder.resolve("proposals").resolve(proposal).resolve(name);
  }

  /** As git clones it, so with a record of its own. */
  public SharedOwner cloneTo(Path target) throws IOException {
    SharedOwner clone = new SharedOwner(target, members);
    clone.pull(this, ".*");
    return clone;
  }

  /** Takes those of the other's files whose path fits, unless this one has a later one. */
  public void pull(SharedOwner other, String pattern) throws IOException {
    try (Stream<Path> all = Files.walk(other.folder)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        String name = other.folder.relativize(file).toString();
        Path own = folder.resolve(name);
        if (name.matches(pattern)
            && !name.matches("lock|copy-id")
            && (!Files.exists(own)
                || Files.getLastModifiedTime(own).compareTo(Files.getLastModifiedTime(file)) < 0)) {
          Files.createDirectories(own.getParent());
          Files.copy(
              file, own, StandardCopyOption.REPLACE_EXISTING, StandardCopyOption.COPY_ATTRIBUTES);
        }
      }
    }
  }

  /** The same members, who have seen nothing yet. */
  public void forget() throws IOException {
    for (Keyholder one : members) {
      SafeFiles.deleteTree(one.folder().resolve("seen"));
    }
  }

  public static void edit(Path file, String from, String to) throws IOException {
    assertThat(file).content().contains(from);
    Files.writeString(file, Files.readString(file).replace(from, to));
  }
}
