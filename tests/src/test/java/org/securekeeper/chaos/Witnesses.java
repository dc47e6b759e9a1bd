package org.securekeeper.chaos;

import java.io.IOException;
import org.securekeeper.kit.Ensemble;

/** Runs a stopped ensemble's three witnesses, each behind a cable that has taken its address. */
final class Witnesses implements AutoCloseable {
  private final Ensemble ours;
  private final Cable[] cables = new Cable[4];

  Witnesses(Ensemble ours) throws Exception {
    this.ours = ours;
    for (int n = 1; n <= 3; n++) {
      cables[n] = new Cable(Cable.Use.WITNESS, port(ours.witnessAddress(n)), port(hidden(n)));
      launch(n);
    }
  }

  private String hidden(int n) {
    return ours.witnessAddress(n + 3);
  }

  private static int port(String address) {
    return Integer.parseInt(address.substring(address.indexOf(':') + 1));
  }

  void launch(int n) throws Exception {
    ours.launchWitness(n, "--listen", hidden(n));
  }

  /** Kills the witness, or only cuts it off. */
  void strike(int n, boolean kill) throws Exception {
    if (kill) {
      ours.killWitness(n);
    } else {
      cables[n].cut();
    }
  }

  void mend(int n, boolean killed) throws Exception {
    if (killed) {
      launch(n);
    } else {
      cables[n].mend();
    }
  }

  @Override
  public void close() throws IOException {
    for (int n = 1; n <= 3; n++) {
      cables[n].close();
    }
  }
}
