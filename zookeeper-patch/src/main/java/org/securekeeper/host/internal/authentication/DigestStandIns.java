package org.securekeeper.host.internal.authentication;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.List;
import javax.servlet.http.HttpServletRequest;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;

/** The digest scheme behind the enclave, which has hashed the password and encrypted the id. */
public class DigestStandIns extends DigestAuthenticationProvider {
  private static final String SUPER = " super";

  @Override
  public KeeperException.Code handleAuthentication(ServerCnxn cnxn, byte[] standIn) {
    String id = new String(standIn, US_ASCII);
    if (id.endsWith(SUPER)) {
      id = id.substring(0, id.length() - SUPER.length());
      cnxn.addAuthInfo(new Id("super", ""));
    }
    cnxn.addAuthInfo(new Id(getScheme(), id));
    return KeeperException.Code.OK;
  }

  /** No enclave stands before the admin server, so a password has no business there. */
  @Override
  public List<Id> handleAuthentication(HttpServletRequest request, byte[] password) {
    return List.of();
  }
}
