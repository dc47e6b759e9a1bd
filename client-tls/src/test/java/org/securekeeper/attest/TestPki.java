package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1EncodableVector;
import org.bouncycastle.asn1.ASN1Enumerated;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.x509.Extension;
import org.securekeeper.attest.TestCertificates.Holder;

/**
 * Stands in for Intel and for one SGX machine, with keys made anew for each instance.
 *
 * <p>At first the platform is up to date and the collateral is valid from a day ago for 30 days.
 * The fields are there for tests to change: quotes and collateral are signed as they then stand.
 */
public final class TestPki {
  static final String FMSPC = "00906ED50000";

  /** Each TCB component of the platform, its PCE and its quoting enclave have this version. */
  static final int SVN = 8;

  private static final byte[] QE_SIGNER = Bytes.sha256("quoting enclave".getBytes(US_ASCII));

  final Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
  final Holder root;
  Holder pckCa;
  Holder pck;
  Holder tcbSigner;
  final KeyPair attestationKey = TestCertificates.keyPair();
  Consumer<ByteBuffer> editReport = report -> {};
  final byte[] qeReport = newQeReport();

  final List<X509Certificate> revoked = new ArrayList<>();
  Validity rootCrlValidity =
      new Validity(now.minus(Duration.ofDays(1)), now.plus(Duration.ofDays(29)));
  Validity pckCrlValidity = rootCrlValidity;
  final ObjectNode tcbInfo = document("SGX", 3);
  final ObjectNode qeIdentity = document("QE", 2);

  /** Makes a PKI whose quotes verify as {@link TcbStatus#UP_TO_DATE}. */
  public TestPki() {
    this(TestCertificates.root("Test SGX Root CA"), "Test SGX PCK Processor CA");
  }

  TestPki(Holder root, String pckCaName) {
    this.root = root;
    pckCa = root.issue(pckCaName, TestCertificates.keyPair(), true);
    pck =
        pckCa.issue("Test SGX PCK Certificate", TestCertificates.keyPair(), false, sgxExtension());
    tcbSigner = root.issue("Test SGX TCB Signing", TestCertificates.keyPair(), false);

    tcbInfo.put("fmspc", FMSPC).put("pceId", "0000").put("tcbType", 0);
    tcbStatus(TcbStatus.UP_TO_DATE);
    qeIdentity.put("miscselect", "00000000").put("miscselectMask", "FFFFFFFF");
    qeIdentity.put("attributes", "11000000000000000000000000000000");
    qeIdentity.put("attributesMask", "FBFFFFFFFFFFFFFF0000000000000000");
    qeIdentity.put("mrsigner", Bytes.hex(QE_SIGNER)).put("isvprodid", 1);
    qeLevels(qeLevel(SVN, TcbStatus.UP_TO_DATE));
  }

  /** Returns the root to give a verifier in place of Intel's. */
  public X509Certificate root() {
    return root.certificate();
  }

  /** Returns a version 3 quote of an enclave with a 32-byte measurement and 64 bytes of data. */
  public byte[] quote(byte[] measurement, byte[] reportData, boolean debug) {
    ByteBuffer out = ByteBuffer.allocate(Evidence.MAX_SIZE).order(ByteOrder.LITTLE_ENDIAN);
    out.putShort((short) 3)
        .putShort((short) 2)
        .putInt(0)
        .putShort((short) SVN)
        .putShort((short) SVN);
    out.put(Bytes.unhex("939a7233f79c4ca9940a0db3957f0607")).put(new byte[20]);
    byte[] enclave = TestEvidence.report(measurement, reportData, debug);
    editReport.accept(ByteBuffer.wrap(enclave).order(ByteOrder.LITTLE_ENDIAN));
    out.put(enclave);
    byte[] signed = Arrays.copyOf(out.array(), out.position());

    byte[] key = Arrays.copyOfRange(P256.encode(attestationKey.getPublic()), 1, 65);
    byte[] authData = new byte[32];
    byte[] report =
        ByteBuffer.wrap(qeReport.clone())
            .put(320, Bytes.sha256(Bytes.concat(key, authData)))
            .array();
    byte[] chain = (TestCertificates.pem(pck, pckCa, root) + "\0").getBytes(US_ASCII);
    out.putInt(0).put(TestCertificates.sign(attestationKey, signed)).put(key);
    out.put(report).put(TestCertificates.sign(pck.keys(), report));
    out.putShort((short) authData.length).put(authData);
    out.putShort((short) 5).putInt(chain.length).put(chain);
    out.putInt(signed.length, out.position() - signed.length - Integer.BYTES);
    return Arrays.copyOf(out.array(), out.position());
  }

  /** Returns a source that follows later changes to this PKI. */
  public CollateralSource collateral() {
    return request -> snapshot();
  }

  /** Returns the collateral as it now stands; {@link Collateral#toJson} makes a file of it. */
  public Collateral snapshot() {
    return new Collateral(
        root.crl(rootCrlValidity, revokedBy(root)),
        pckCa.crl(pckCrlValidity, revokedBy(pckCa)),
        TestCertificates.pem(pckCa, root),
        sign(tcbInfo.toString()),
        sign(qeIdentity.toString()));
  }

  /** Gives the platform this status. */
  public void tcbStatus(TcbStatus status, String... advisories) {
    tcbLevels(tcbLevel(SVN, SVN, status, advisories));
  }

  /** From now on, quotes come from the machine with this id of 16 bytes, under a new key. */
  public void becomePlatform(byte[] id) {
    pck =
        pckCa.issue(
            "Test SGX PCK Certificate", TestCertificates.keyPair(), false, sgxExtension(id));
  }

  /** Puts the platform's certificate on the revocation list. */
  public void revokePlatform() {
    revoked.add(pck.certificate());
  }

  Collateral.Document sign(String json) {
    return new Collateral.Document(
        json,
        TestCertificates.sign(tcbSigner.keys(), json.getBytes(UTF_8)),
        TestCertificates.pem(tcbSigner, root));
  }

  void tcbLevels(ObjectNode... levels) {
    tcbInfo.putArray("tcbLevels").addAll(List.of(levels));
  }

  void qeLevels(ObjectNode... levels) {
    qeIdentity.putArray("tcbLevels").addAll(List.of(levels));
  }

  /** Returns a level that asks {@code svn} of every component. */
  static ObjectNode tcbLevel(int svn, int pceSvn, TcbStatus status, String... advisories) {
    ObjectNode level = level(status, advisories);
    ArrayNode components =
        level.putObject("tcb").put("pcesvn", pceSvn).putArray("sgxtcbcomponents");
    IntStream.range(0, 16).forEach(i -> components.addObject().put("svn", svn));
    return level;
  }

  static ObjectNode qeLevel(int svn, TcbStatus status, String... advisories) {
    ObjectNode level = level(status, advisories);
    level.putObject("tcb").put("isvsvn", svn);
    return level;
  }

  private static ObjectNode level(TcbStatus status, String... advisories) {
    ObjectNode level = JsonNodeFactory.instance.objectNode();
    level.put("tcbDate", "2024-03-13T00:00:00Z").put("tcbStatus", status.toString());
    Arrays.stream(advisories).forEach(id -> level.withArrayProperty("advisoryIDs").add(id));
    return level;
  }

  private ObjectNode document(String id, int version) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("id", id)
        .put("version", version)
        .put("issueDate", rootCrlValidity.issued().toString())
        .put("nextUpdate", rootCrlValidity.nextUpdate().toString())
        .put("tcbEvaluationDataNumber", 17);
  }

  private List<X509Certificate> revokedBy(Holder ca) {
    X500Principal name = ca.certificate().getSubjectX500Principal();
    return revoked.stream().filter(entry -> entry.getIssuerX500Principal().equals(name)).toList();
  }

  private static byte[] newQeReport() {
    return ByteBuffer.allocate(384)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(48, (byte) 0x15)
        .put(56, (byte) 0xe7)
        .put(128, QE_SIGNER)
        .putShort(256, (short) 1)
        .putShort(258, (short) SVN)
        .array();
  }

  static Extension sgxExtension() {
    return sgxExtension(new byte[16]);
  }

  private static Extension sgxExtension(byte[] platformId) {
    ASN1EncodableVector tcb = new ASN1EncodableVector();
    IntStream.rangeClosed(1, 17).forEach(i -> tcb.add(field("2." + i, new ASN1Integer(SVN))));
    byte[] cpuSvn = new byte[16];
    Arrays.fill(cpuSvn, (byte) SVN);
    tcb.add(field("2.18", new DEROctetString(cpuSvn)));
    ASN1Encodable[] fields = {
      field("1", new DEROctetString(platformId)),
      field("2", new DERSequence(tcb)),
      field("3", new DEROctetString(new byte[2])),
      field("4", new DEROctetString(Bytes.unhex(FMSPC))),
      field("5", new ASN1Enumerated(0))
    };
    try {
      return TestCertificates.extension(PckPlatform.OID, new DERSequence(fields).getEncoded());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static DERSequence field(String arcs, ASN1Encodable value) {
    return new DERSequence(
        new ASN1Encodable[] {new ASN1ObjectIdentifier(PckPlatform.OID + "." + arcs), value});
  }
}
