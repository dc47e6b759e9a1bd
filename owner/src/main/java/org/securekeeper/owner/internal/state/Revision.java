package org.securekeeper.owner.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.TreeSet;
import org.securekeeper.owner.internal.pki.Listing;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * Names a set of decisions. It is only ever compared with names in a {@link Journal}, so a later
 * release may hash other things.
 */
final class Revision {
  private static final int SIZE = 16;

  private Revision() {}

  /** The generation stands for superDigest, which no hash should help to guess. */
  static String of(
      Charter charter,
      ServerCa serverCa,
      KeyRing keys,
      Clients clients,
      Replicas replicas,
      Journal journal,
      Witnessing witnessing) {
    List<Object> parts =
        new ArrayList<>(
            List.of(
                charter.insecurePlatform(),
                new TreeSet<>(charter.measurements()),
                Arrays.stream(Setting.values())
                    // or the journals of deployments from before it would lack their present
                    .filter(
                        s ->
                            s != Setting.ARCHIVE_DAYS
                                || charter.settings().containsKey(s.toString()))
                    .map(s -> s.masked(charter.get(s)))
                    .toList(),
                String.valueOf(charter.policy()),
                hashes(charter.clientCas()),
                hashes(charter.pki().issuerKeys()),
                charter.pki().locations(),
                Sha256.hex(Listing.pack(charter.pki().revoked())),
                hashes(serverCa.chain()),
                keys,
                clients,
                replicas.generation(),
                replicas.addresses(),
                journal.machines()));
    if (witnessing.term() > 0) { // or the journals of other deployments would lack their present
      parts.add(Sha256.hex(witnessing.salt()));
    }
    byte[] all = WireWriter.join(parts.stream().map(p -> p.toString().getBytes(UTF_8)).toList());
    return HexFormat.of().formatHex(Sha256.of(all), 0, SIZE);
  }

  private static List<String> hashes(List<byte[]> all) {
    return all.stream().map(Sha256::hex).toList();
  }
}
