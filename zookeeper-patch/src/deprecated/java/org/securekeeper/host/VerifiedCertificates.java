package org.securekeeper.host;

/** The x509 scheme behind the enclave. */
@Deprecated
public final class VerifiedCertificates
    extends org.securekeeper.host.internal.authentication.VerifiedCertificates {}
