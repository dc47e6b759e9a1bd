/**
 * Verifies what an enclave says about itself. Start at {@link
 * org.securekeeper.attest.EvidenceVerifier}; {@code docs/attestation.md} has the formats.
 */
package org.securekeeper.attest;
