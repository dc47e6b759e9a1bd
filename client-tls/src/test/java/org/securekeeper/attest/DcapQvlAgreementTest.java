package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Compares verdicts, statuses and advisories with those of dcap-qvl 0.7.0, another verifier. */
@Timeout(600)
final class DcapQvlAgreementTest {
  private static final String REFUSED = "refused";
  private static final String PEM_BEGIN = "-----BEGIN";

  /** Flips a bit of every so many bytes of the real quote. At 1, of every byte. */
  private static final int STRIDE = Integer.getInteger("flip.stride", 23);

  @TempDir private Path folder;
  private String python;
  private final List<String> questions = new ArrayList<>();
  private final Map<String, String> ours = new LinkedHashMap<>();

  @BeforeEach
  void findPython() {
    python = System.getenv("TEST_PYTHON");
    assumeTrue(
        python != null && !python.isEmpty(), "set TEST_PYTHON to a Python with dcap-qvl 0.7.0");
  }

  @Test
  void agreesOnTheRealQuoteAtManyDates()
      throws IOException, AttestationException, InterruptedException {
    RealSample sample = RealSample.load();
    for (Instant edge : List.of(RealSample.FIRST_VALID, RealSample.DATE, RealSample.LAST_VALID)) {
      for (long seconds : new long[] {-400_000_000, -86_400, -1, 0, 1, 86_400, 400_000_000}) {
        Instant time = edge.plusSeconds(seconds);
        addReal(time.toString(), sample.quote(), sample.collateral(), time);
      }
    }
    assertThat(refusedOnlyHere()).isEmpty();
  }

  @Test
  void agreesOnTheRealQuoteWithBitsFlipped()
      throws IOException, AttestationException, InterruptedException {
    RealSample sample = RealSample.load();
    Collateral collateral = sample.collateral();
    for (int offset = 0; offset < sample.quote().length; offset += STRIDE) {
      addReal("byte " + offset, Scenario.flip(sample.quote(), offset), collateral, RealSample.DATE);
    }
    // No signature covers the chain's length or its copy of the root, and only we look at them.
    String text = new String(sample.quote(), US_ASCII);
    int chain = text.indexOf(PEM_BEGIN);
    List<String> unsigned =
        IntStream.concat(
                IntStream.range(chain - Integer.BYTES, chain),
                IntStream.range(text.lastIndexOf(PEM_BEGIN), text.length()))
            .mapToObj(offset -> "byte " + offset)
            .toList();
    assertThat(refusedOnlyHere()).isSubsetOf(unsigned);
    for (int offset = 0; offset < text.lastIndexOf(PEM_BEGIN); offset += STRIDE) {
      if (offset < chain || text.charAt(offset) != '\n') {
        assertThat(ours).containsEntry("byte " + offset, REFUSED);
      }
    }
  }

  @Test
  void agreesOnTheRealQuoteWithTamperedCollateral()
      throws IOException, AttestationException, InterruptedException {
    RealSample sample = RealSample.load();
    Collateral real = sample.collateral();
    Collateral foreign = new TestPki().snapshot();
    Map<String, UnaryOperator<String>> edits =
        Map.of(
            "root_ca_crl",
            Scenario::flipLastByte,
            "pck_crl",
            Scenario::flipLastByte,
            "tcb_info",
            json -> json.replace("ConfigurationAndSWHardeningNeeded", "UpToDate"),
            "tcb_info_signature",
            Scenario::flipLastByte,
            "tcb_info_issuer_chain",
            pem -> foreign.tcbInfo().issuerChain(),
            "qe_identity",
            json -> json.replace("2025-07-19", "2035-07-19"),
            "qe_identity_signature",
            Scenario::flipLastByte,
            "qe_identity_issuer_chain",
            pem -> real.pckCrlIssuerChain());
    edits.forEach(
        (member, edit) ->
            addReal(
                member, sample.quote(), Scenario.withMember(real, member, edit), RealSample.DATE));
    assertThat(ours.values()).containsOnly(REFUSED);
    assertThat(refusedOnlyHere()).isEmpty();
  }

  @Test
  void agreesOnTheVariationsOfATestQuote() throws IOException, InterruptedException {
    Variations.all()
        .forEach(
            variation -> {
              Scenario scenario = variation.scenario();
              add(
                  variation.name(),
                  scenario.quote(),
                  scenario.collateral(),
                  scenario.time,
                  scenario.root,
                  Scenario.POLICY,
                  Scenario.REPORT_DATA);
            });
    assertThat(refusedOnlyHere())
        .containsExactlyInAnyOrder(
            "a byte after the quote",
            "a PCK issuer of an unknown kind",
            "a PCK list from the future",
            "TCB info of another PCE",
            "TCB info of version 2",
            "TCB info of another type");
  }

  private void addReal(String name, byte[] quote, Collateral collateral, Instant time) {
    add(
        name,
        quote,
        collateral,
        time,
        PinnedRoot.intel(),
        RealSample.POLICY,
        RealSample.REPORT_DATA);
  }

  private void add(
      String name,
      byte[] quote,
      Collateral collateral,
      Instant time,
      X509Certificate root,
      TrustPolicy policy,
      byte[] reportData) {
    EvidenceVerifier verifier =
        new EvidenceVerifier(
            policy, request -> collateral, Clock.fixed(time, ZoneOffset.UTC), root);
    try {
      Verified verified = verifier.verifyReportData(quote, reportData);
      ours.put(
          name,
          verified.tcb()
              + ":"
              + verified.advisories().stream().sorted().collect(Collectors.joining(",")));
    } catch (AttestationException e) {
      ours.put(name, REFUSED);
    }
    ObjectNode question = JsonNodeFactory.instance.objectNode();
    question
        .put("quote", Bytes.hex(quote))
        .put("collateral", collateral.toJson())
        .put("time", time.getEpochSecond());
    try {
      // Without a root, dcap-qvl uses its own copy of Intel's.
      question.put("root", root.equals(PinnedRoot.intel()) ? "" : Bytes.hex(root.getEncoded()));
    } catch (CertificateException e) {
      throw new IllegalStateException(e);
    }
    questions.add(question.toString());
  }

  /**
   * Asserts that dcap-qvl confirms all that we accept, and names the cases that only it accepts.
   */
  private List<String> refusedOnlyHere() throws IOException, InterruptedException {
    List<String> theirs = askDcapQvl();
    assertThat(theirs).hasSize(ours.size());
    List<String> stricter = new ArrayList<>();
    int index = 0;
    for (Map.Entry<String, String> answer : ours.entrySet()) {
      String other = theirs.get(index++);
      if (!answer.getValue().equals(other)) {
        assertThat(answer.getValue())
            .as("%s, where dcap-qvl says %s", answer.getKey(), other)
            .isEqualTo(REFUSED);
        stricter.add(answer.getKey());
      }
    }
    System.out.printf(
        "dcap-qvl: %d cases, %d accepted by both, %d refused only here%n",
        ours.size(),
        ours.values().stream().filter(answer -> !answer.equals(REFUSED)).count(),
        stricter.size());
    return stricter;
  }

  private List<String> askDcapQvl() throws IOException, InterruptedException {
    Path script = folder.resolve("second_opinion.py");
    try (InputStream in = getClass().getResourceAsStream("second_opinion.py")) {
      Files.copy(in, script);
    }
    Path input = Files.write(folder.resolve("questions"), questions);
    Path output = folder.resolve("answers");
    Path errors = folder.resolve("errors");
    Process process =
        new ProcessBuilder(python, script.toString())
            .redirectInput(input.toFile())
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile())
            .start();
    try {
      int status = process.waitFor();
      assertThat(status).as(Files.readString(errors)).isZero();
      return Files.readAllLines(output);
    } finally {
      process.destroyForcibly();
    }
  }
}
