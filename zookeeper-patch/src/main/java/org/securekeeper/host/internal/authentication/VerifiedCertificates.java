package org.securekeeper.host.internal.authentication;

import java.security.cert.X509Certificate;
import java.util.List;
import javax.servlet.http.HttpServletRequest;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.server.auth.X509AuthenticationProvider;

/** The x509 scheme behind the enclave, which has verified the chain. It needs no trust store. */
public class VerifiedCertificates extends X509AuthenticationProvider {
  @SuppressWarnings("NullAway") // ZooKeeper takes null for "none"
  public VerifiedCertificates() {
    super(null, null);
  }

  @Override
  public KeeperException.Code handleAuthentication(ServerCnxn cnxn, byte[] ignored) {
    String subject = getClientId((X509Certificate) cnxn.getClientCertificateChain()[0]);
    if (subject.equals(System.getProperty("zookeeper.X509AuthenticationProvider.superUser"))) {
      cnxn.addAuthInfo(new Id("super", subject));
    }
    cnxn.addAuthInfo(new Id(getScheme(), subject));
    return KeeperException.Code.OK;
  }

  /** No enclave has verified a certificate that reaches the admin server. */
  @Override
  public List<Id> handleAuthentication(HttpServletRequest request, byte[] ignored) {
    return List.of();
  }
}
