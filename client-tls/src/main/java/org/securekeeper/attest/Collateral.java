package org.securekeeper.attest;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.securekeeper.attest.AttestationException.Reason;

/**
 * What Intel publishes to judge the quotes of one platform model. Nothing in it is trusted until it
 * has been verified against the root, so it may come from anywhere.
 *
 * @param rootCrl the root CA's revocation list, in DER
 * @param pckCrl the PCK CA's revocation list, in DER
 * @param pckCrlIssuerChain that CA's chain in PEM, kept for other tools that read {@link #toJson}.
 *     The verifier checks the list against the CA in the quote.
 * @param tcbInfo the TCB levels of the platform model
 * @param qeIdentity the identity and TCB levels of Intel's quoting enclave
 */
public record Collateral(
    byte[] rootCrl,
    byte[] pckCrl,
    String pckCrlIssuerChain,
    Document tcbInfo,
    Document qeIdentity) {
  /** The bound on a file or a reply. A whole set has about 14 KB. */
  static final int MAX_SIZE = 1024 * 1024;

  /**
   * A signed JSON document.
   *
   * @param json exactly the text that was signed
   * @param signature ECDSA, r then s
   * @param issuerChain the signer's certificate and the root, in PEM
   */
  public record Document(String json, byte[] signature, String issuerChain) {}

  /**
   * Reads the text of a collateral file.
   *
   * @throws AttestationException with {@link Reason#MALFORMED_COLLATERAL} if it is not one
   */
  public static Collateral fromJson(String text) throws AttestationException {
    Json json = Json.parse(text, "collateral");
    return new Collateral(
        json.hex("root_ca_crl"),
        json.hex("pck_crl"),
        json.text("pck_crl_issuer_chain"),
        read(json, "tcb_info"),
        read(json, "qe_identity"));
  }

  /** Returns the text of a collateral file, for {@link CollateralSource#file}. */
  public String toJson() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("root_ca_crl", Bytes.hex(rootCrl));
    json.put("pck_crl", Bytes.hex(pckCrl));
    json.put("pck_crl_issuer_chain", pckCrlIssuerChain);
    write(json, "tcb_info", tcbInfo);
    write(json, "qe_identity", qeIdentity);
    return json.toPrettyString();
  }

  private static Document read(Json json, String name) throws AttestationException {
    return new Document(
        json.text(name), json.hex(name + "_signature"), json.text(name + "_issuer_chain"));
  }

  private static void write(ObjectNode json, String name, Document document) {
    json.put(name, document.json());
    json.put(name + "_signature", Bytes.hex(document.signature()));
    json.put(name + "_issuer_chain", document.issuerChain());
  }
}
