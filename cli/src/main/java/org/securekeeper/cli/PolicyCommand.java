package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Objects;
import org.apache.zookeeper.common.PathUtils;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.Cipher;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.TextFiles;
import org.securekeeper.owner.internal.ThisBuild;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.PolicyExplainer;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.policy.Policy;
import org.securekeeper.policy.Right;
import org.securekeeper.protocol.internal.MarkBits;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "policy",
    description = "Rules of access that the enclave enforces, and the host cannot lift.")
final class PolicyCommand {
  private static Policy compile(Path file, String text) throws IOException {
    try {
      Policy policy = Policy.parse(text);
      explainer().load(policy).close();
      return policy;
    } catch (IOException e) {
      throw new BadInputException(file + ", " + e.getMessage(), e);
    }
  }

  private static PolicyExplainer explainer() throws IOException {
    return new PolicyExplainer(ThisBuild.images(), Instant.now());
  }

  private static String summary(Policy policy) {
    return count(policy.rules().size(), "rule")
        + " and "
        + count(policy.groups().size(), "group")
        + (policy.rules().isEmpty() ? ": it denies everything." : ".")
        + (policy.marks().isEmpty()
            ? ""
            : " It keeps "
                + marked(policy, MarkBits.KEEP)
                + ", and logs "
                + marked(policy, MarkBits.LOG)
                + ".");
  }

  private static String marked(Policy policy, int bit) {
    return count(
        (int) policy.marks().stream().filter(mark -> mark.rights() == bit).count(), "pattern");
  }

  private static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  @Command(description = "Check a policy file.")
  void check(@Parameters(paramLabel = "FILE") Path file) throws IOException {
    System.out.println("The policy has " + summary(compile(file, TextFiles.read(file))));
  }

  @Command(
      description =
          "Make it the policy. It takes effect, with a new payload key, at the next 'provision'.")
  void set(@Mixin OwnerOptions options, @Parameters(paramLabel = "FILE") Path file)
      throws IOException, GeneralSecurityException {
    String text = TextFiles.read(file);
    Policy policy = compile(file, text);
    OwnerState state = store(options, text);
    System.out.println(
        "The policy has " + summary(policy) + " Run 'provision' to put it in force.");
    Exposure.print(state, "let clients read what the older rules allow");
  }

  @Command(description = "Have no policy, so that ACLs alone decide.")
  void remove(@Mixin OwnerOptions options) throws IOException, GeneralSecurityException {
    store(options, null);
    System.out.println("There is no policy. Run 'provision' to put that in force.");
  }

  private static OwnerState store(OwnerOptions options, @Nullable String text)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      Policy.parse(Objects.requireNonNullElse(text, ""))
          .requireNoMarksUnless(owner.state().witnessing().verified());
      options.decide(owner, owner.state().withPolicy(text));
      return owner.state();
    }
  }

  @Command(description = "Print the owner's policy.")
  void show(@Mixin OwnerOptions options) throws IOException {
    try (OwnerFolder owner = options.open()) {
      String text = owner.state().charter().policy();
      if (text == null) {
        System.err.println("There is no policy: ACLs alone decide.");
      } else {
        System.out.print(text);
      }
    }
  }

  @Command(
      description =
          "Give the enclave's verdict on one request, and why. Exits with 0 if it is allowed.")
  int explain(
      @Parameters(paramLabel = "FILE") Path file,
      @Option(
              names = "--cert",
              required = true,
              paramLabel = "PEM",
              description = "The client's certificate.")
          Path certificate,
      @Parameters(paramLabel = "RIGHT", description = "see, read, create, write, delete or admin.")
          Right right,
      @Parameters(paramLabel = "PATH") String path,
      @Option(names = "--size", paramLabel = "BYTES", description = "Of the payload. Default: 0.")
          int size,
      @Option(names = "--blind", description = "The request has the version -1.") boolean blind,
      @Option(names = "--ephemeral", description = "It creates an ephemeral node.")
          boolean ephemeral,
      @Option(names = "--sequential", description = "PATH is the prefix of a sequential node.")
          boolean sequential)
      throws IOException, GeneralSecurityException {
    PathUtils.validatePath(path, sequential);
    if (right == Right.ALL || size < 0) {
      throw new BadInputException("Ask for one right, and a size that is not negative.");
    }
    PolicyExplainer.Verdict verdict =
        explainer()
            .explain(
                compile(file, TextFiles.read(file)),
                Pem.leaf(certificate).getEncoded(),
                new Cipher.Demand(path, sequential, right.bits, size, blind, ephemeral));
    System.out.println(verdict.allowed() ? "allowed" : "denied");
    verdict.reasons().forEach(reason -> System.out.println("  " + Terminal.printable(reason)));
    return verdict.allowed() ? 0 : 1;
  }
}
