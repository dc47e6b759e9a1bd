package org.securekeeper.owner.internal.charter;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.CRL;
import java.util.List;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.state.Anchors;
import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.policy.Policy;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * What a charter must be, whoever has signed it. Members judge a proposal by its explanation, so a
 * clause must not say anything that the explanation does not.
 */
final class Soundness {
  private Soundness() {}

  /** A failure's text goes on from the name of the proposal. */
  static void ofWhole(Clauses next, int number) throws IOException, GeneralSecurityException {
    Council council = CouncilClauses.in(next);
    OwnerState state = StateClauses.stateIn(next, List.of(), false);
    if (!next.differencesTo(StateClauses.with(CouncilClauses.with(next, council), state, number))
            .isEmpty()
        || StateClauses.unpinnedIn(next).values().stream().anyMatch(from -> from > number)) {
      throw new BadInputException("its clauses are not as the commands write them");
    }
  }

  /** Whether that kind of step may make these changes to {@code parent}. */
  static void ofStep(Proposal step, Clauses parent, Clauses next) throws BadInputException {
    boolean outcome = step.kind() == Proposal.Kind.OUTCOME;
    for (Clauses.Difference change : step.changes()) {
      Clause kind = Clause.of(change.clause());
      if (step.kind() != Proposal.Kind.FOUNDING
          && !(outcome ? kind.changesByOutcome() : kind.changesByProposal())) {
        throw new BadInputException("it may not change a clause of the kind " + kind);
      }
    }
    if (outcome
        && (parent.lines(Clause.PERMIT).isEmpty() || !next.lines(Clause.PERMIT).isEmpty())) {
      throw new BadInputException("it is an outcome, and uses up no permit");
    }
    if (outcome && StateClauses.isInsecure(next) && !StateClauses.isInsecure(parent)) {
      throw new BadInputException("it goes back to an insecure platform");
    }
  }

  /**
   * What the commands check as they write a proposal, for one that was written by hand. Charters in
   * force are not held to it, since a later release may be stricter.
   */
  static void ofValues(Proposal open, Clauses next) throws IOException, GeneralSecurityException {
    OwnerState state = StateClauses.stateIn(next, List.of(), false);
    for (Clauses.Difference change : open.changes()) {
      Clause kind = Clause.of(change.clause());
      if (!change.becomes().isEmpty()) {
        ofValue(kind, kind.subjectOf(change.clause()), change.becomes(), state);
      }
    }
  }

  private static void ofValue(Clause kind, String subject, List<String> lines, OwnerState state)
      throws IOException, GeneralSecurityException {
    switch (kind) {
      case MEASUREMENT -> Charter.measurement(subject);
      case SETTING -> {
        Setting setting = Setting.named(subject);
        if (setting != Setting.SUPER_DIGEST) {
          state.withSetting(setting, lines.get(0));
        } else if (state.charter().hasSecretInClear()) {
          throw new BadInputException("it has superDigest in clear");
        }
      }
      case POLICY ->
          Policy.parse(String.join("\n", lines))
              .requireNoMarksUnless(state.witnessing().verified());
      case CLIENT_CA -> Anchors.requireFew(new Anchors(state).all());
      case CLIENT, SERVER_CA, SERVER_CA_CHAIN, CRL -> Explanation.meaning(kind, subject, lines);
      case REPLICA -> state.admitting(List.of(subject), lines.subList(1, lines.size()));
      default -> {}
    }
  }
}
