package org.securekeeper.owner.internal.state;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.protocol.internal.Sha256;

/**
 * What a new deployment takes over from one whose folder has leaked: every decision, and nothing
 * that the leaked keys can vouch for.
 *
 * @param secrets of {@code old}
 */
public record Inheritance(OwnerState old, Secrets secrets) {
  /** The end of the year 9999, which X.509 takes for no end. */
  private static final long FOR_EVER = 253_402_300_799L;

  /** The client CAs whose keys the old folder did not hold. */
  public List<byte[]> soundCas() throws IOException, GeneralSecurityException {
    List<X509Certificate> sound = new Anchors(old).all();
    sound.removeAll(leakedCasOf(old));
    return Certificates.encode(sound);
  }

  /** Whether the old folder could issue clients' certificates. */
  public boolean leakedAnyCa() throws GeneralSecurityException {
    return !new Issuers(old, secrets).keys().isEmpty();
  }

  /** Whether {@code heir} trusts a client CA whose key the old folder held. */
  public boolean trustsLeakedCa(OwnerState heir) throws IOException, GeneralSecurityException {
    return !leakedCasOf(heir).isEmpty();
  }

  /** The public half of every CA's key that the old folder held, whether trusted or not. */
  private List<byte[]> leakedKeys() throws IOException, GeneralSecurityException {
    List<byte[]> keys = new ArrayList<>();
    for (X509Certificate ca : leakedCasOf(old)) {
      keys.add(Certificates.key(ca));
    }
    keys.add(Certificates.key(Pem.certificate(old.serverCa().certificate())));
    keys.add(Crypto.publicHalf(Pem.privateKey(secrets.serverCaKey())));
    for (PrivateKey key : new Issuers(old, secrets).keys()) {
      keys.add(Crypto.publicHalf(key));
    }
    return keys;
  }

  private List<X509Certificate> leakedCasOf(OwnerState trusting)
      throws IOException, GeneralSecurityException {
    List<X509Certificate> leaked = new ArrayList<>();
    for (X509Certificate ca : new Anchors(trusting).all()) {
      if (new Issuers(old, secrets).hasKeyOf(ca)) {
        leaked.add(ca);
      }
    }
    return leaked;
  }

  /**
   * Fills in what {@code heir} has not decided for itself. No bundle may have had its keys yet, so
   * neither the revocations nor the policy need a new one.
   *
   * @param casToo whether {@code heir} also comes to trust the {@link #soundCas}
   */
  public OwnerState passTo(OwnerState heir, boolean casToo)
      throws IOException, GeneralSecurityException {
    List<Clients.Client> revoked = new ArrayList<>(old.clients().all());
    revoked.removeIf(client -> !client.revoked());
    for (byte[] key : leakedKeys()) { // the heir may trust a root that has certified one of them
      revoked.add(new Clients.Client("(a CA of the old folder)", Sha256.hex(key), FOR_EVER, true));
    }
    OwnerState next =
        new OwnerState(
            charter(heir.charter(), casToo),
            heir.serverCa(),
            heir.keys(),
            heir.clients().joining(revoked),
            heir.replicas(),
            heir.journal(),
            heir.witnessing());
    for (var replica : old.replicas().byAddress().entrySet()) {
      Address address = Address.parse(replica.getKey());
      String machine = old.journal().machines().get(address.toString());
      next = next.admitting(List.of(replica.getKey()), replica.getValue().names());
      next = machine == null ? next : next.pinning(address, machine);
    }
    return next;
  }

  private Charter charter(Charter own, boolean casToo)
      throws IOException, GeneralSecurityException {
    Map<String, String> settings = new LinkedHashMap<>(old.charter().settings());
    if (settings.containsKey(Setting.SUPER_DIGEST.toString())) { // sealed to the old owner
      settings.put(Setting.SUPER_DIGEST.toString(), old.charter().superDigest(secrets));
    }
    settings.putAll(own.settings());
    Set<String> measurements = (own.measurements().isEmpty() ? old.charter() : own).measurements();
    List<byte[]> cas = new ArrayList<>(own.clientCas());
    if (casToo) {
      cas.addAll(soundCas());
    }
    String policy = own.policy() != null ? own.policy() : old.charter().policy();
    ClientPki was = old.charter().pki();
    boolean revokesCas = was.revokesCas() || !soundCas().isEmpty();
    ClientPki pki = own.pki().keeping(new ClientPki(List.of(), was.crls(), revokesCas));
    return new Charter(
        own.owners(), own.insecurePlatform(), cas, measurements, settings, policy, pki);
  }
}
