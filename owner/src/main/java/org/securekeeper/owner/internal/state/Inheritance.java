package org.securekeeper.owner.internal.state;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.Secrets;

/**
 * What a new deployment takes over from one whose folder has leaked: every decision, and nothing
 * that the leaked keys can vouch for.
 *
 * @param secrets of {@code old}
 */
public record Inheritance(OwnerState old, Secrets secrets) {
  /** The client CAs whose keys the old folder did not hold. */
  public List<byte[]> soundCas() {
    List<byte[]> all = old.charter().clientCas();
    return secrets.clientCaKey() == null ? all : all.subList(1, all.size());
  }

  /** Whether {@code heir} trusts the client CA whose key the old folder held. */
  public boolean trustsLeakedCa(OwnerState heir) throws GeneralSecurityException {
    var leaked = Pem.certificate(old.charter().clientCas().get(0)).getPublicKey();
    for (byte[] ca : heir.charter().clientCas()) {
      if (secrets.clientCaKey() != null && Pem.certificate(ca).getPublicKey().equals(leaked)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Fills in what {@code heir} has not decided for itself. No bundle may have had its keys yet, so
   * neither the revocations nor the policy need a new one.
   *
   * @param casToo whether {@code heir} also comes to trust the {@link #soundCas}
   */
  public OwnerState passTo(OwnerState heir, boolean casToo) throws IOException {
    var revoked = old.clients().all().stream().filter(Clients.Client::revoked).toList();
    OwnerState next =
        new OwnerState(
            charter(heir.charter(), casToo),
            heir.serverCa(),
            heir.keys(),
            heir.clients().joining(revoked),
            heir.replicas(),
            heir.journal());
    for (var replica : old.replicas().byAddress().entrySet()) {
      Address address = Address.parse(replica.getKey());
      String machine = old.journal().machines().get(address.toString());
      next = next.admitting(List.of(replica.getKey()), replica.getValue().names());
      next = machine == null ? next : next.pinning(address, machine);
    }
    return next;
  }

  private Charter charter(Charter own, boolean casToo) throws IOException {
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
    return new Charter(own.owners(), own.insecurePlatform(), cas, measurements, settings, policy);
  }
}
