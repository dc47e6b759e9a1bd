package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.meeting.Meeting;
import org.securekeeper.owner.internal.members.Card;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.members.Keyholder;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "member", description = "Make members, and change those of a shared folder.")
final class MemberCommand {
  private static final String THRESHOLD =
      "How many members it takes from then on. Default: as many as now.";

  @Command(name = "new", description = "Make a member's keys, on that member's own machine.")
  void create(@Mixin KeyholderOptions options) throws IOException, GeneralSecurityException {
    options.create(Keyholder.Role.MEMBER);
  }

  @Command(description = "Change a member's passphrase.")
  void passphrase(
      @Parameters(paramLabel = "MEMBER_DIR") Path folder,
      @Mixin OwnPassphraseOption present,
      @Mixin NewPassphraseOptions next)
      throws IOException, GeneralSecurityException {
    Keyholder member = Keyholder.open(folder, Keyholder.Role.MEMBER, present.source()::existingOf);
    member.signingKey(); // the present passphrase is asked for first
    member.protect(next.chosen());
    System.out.println(
        (next.none ? "The keys are now unencrypted." : "Changed the passphrase.")
            + " If an older copy has leaked, have the member replaced.");
  }

  @Command(description = "Take on a further deployment. A member's first needs no such step.")
  void join(
      @Mixin OwnerOptions options,
      @Parameters(
              paramLabel = "DEPLOYMENT",
              description = "Its id, from a source other than its repository.")
          String typed)
      throws IOException {
    String id =
        typed.strip().toLowerCase(Locale.ROOT).replaceFirst("^securekeeper\\.deployment=", "");
    try (OwnerFolder owner = OwnerFolder.openReadOnly(options.folder)) {
      if (!owner.state().ownership(1).deployment().equals(id)) {
        throw new BadInputException(options.folder + " is not of that deployment.");
      }
      options.join(id);
      Meeting meeting = options.meeting(options.attend(owner, true));
      meeting
          .requirePresent()
          .forEach(member -> System.out.println(member.name() + " now knows this deployment."));
    }
  }

  @Command(description = "List the members, with their fingerprints.")
  void list(@Mixin OwnerOptions options) throws IOException {
    print(options.meeting().council());
  }

  static void print(Council council) {
    council.members().forEach(member -> System.out.println(member.fingerprint() + "  " + member));
    System.out.println("It takes " + council + ".");
  }

  @Command(description = "Propose further members.")
  void add(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "MEMBER.pem", arity = "1..*") List<Path> files,
      @Option(names = "--threshold", paramLabel = "K", description = THRESHOLD)
          @Nullable Integer threshold)
      throws IOException, GeneralSecurityException {
    change(options, List.of(), files, threshold);
  }

  @Command(description = "Propose that members leave.")
  void remove(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "NAME", arity = "1..*") List<String> names,
      @Option(names = "--threshold", paramLabel = "K", description = THRESHOLD)
          @Nullable Integer threshold)
      throws IOException, GeneralSecurityException {
    change(options, names, List.of(), threshold);
  }

  @Command(description = "Propose another person, or a new key, in a member's place.")
  void replace(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "NAME") String name,
      @Parameters(paramLabel = "MEMBER.pem") Path file)
      throws IOException, GeneralSecurityException {
    change(options, List.of(name), List.of(file), null);
  }

  private static void change(
      OwnerOptions options, List<String> leaving, List<Path> joining, @Nullable Integer threshold)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      Meeting meeting = options.meeting(owner);
      Council now = meeting.council();
      List<Card> next = new ArrayList<>(now.members());
      for (String name : leaving) {
        next.remove(
            now.member(name)
                .orElseThrow(
                    () ->
                        new BadInputException(
                            name + " is not one of the members " + now.names() + ".")));
      }
      next.addAll(Card.readAll(joining));
      Motions.propose(
          meeting, now.withMembers(threshold == null ? now.threshold() : threshold, next));
    }
  }
}
