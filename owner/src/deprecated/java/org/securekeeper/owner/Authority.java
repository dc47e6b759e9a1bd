package org.securekeeper.owner;

import java.security.PrivateKey;
import java.security.cert.X509Certificate;

/** A certificate authority of the owner's. */
@Deprecated
public record Authority(X509Certificate certificate, PrivateKey key) {}
