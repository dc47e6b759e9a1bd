import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.server.auth.X509AuthenticationProvider;

/**
 * An x509 scheme that gives a client no ACL identity. TLS has verified the certificate already.
 *
 * <p>Most tests are written for plaintext, and expect two clients to be strangers. With one
 * certificate between them they would be the same user, and fail on stock too.
 */
public final class NoIdentity extends X509AuthenticationProvider {
  public NoIdentity() {
    super(null, null);
  }

  @Override
  public KeeperException.Code handleAuthentication(ServerCnxn cnxn, byte[] ignored) {
    return KeeperException.Code.OK;
  }
}
