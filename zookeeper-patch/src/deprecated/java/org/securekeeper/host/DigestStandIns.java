package org.securekeeper.host;

/** The digest scheme behind the enclave. */
@Deprecated
public final class DigestStandIns
    extends org.securekeeper.host.internal.authentication.DigestStandIns {}
