package org.securekeeper.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.securekeeper.kit.Product;

/** Strikes a process at each system call that writes, with tests/chaos/file_faults.c. */
final class Interruptions {
  private Interruptions() {}

  /** Returns whether there was such a step to strike. */
  interface Attempt {
    boolean strike(Map<String, String> environment) throws Exception;
  }

  static void atEachStep(String what, Path watched, String kind, Attempt attempt) throws Exception {
    String preload = Product.JSIG + ":" + Product.ROOT.resolve("build/chaos/file_faults.so");
    int stride = ChaosTrial.QUICK ? 11 : 1;
    int struck = 0;
    for (int step = ChaosTrial.QUICK ? kind.equals("kill") ? 2 : 4 : 1;
        attempt.strike(
            Map.of(
                "LD_PRELOAD",
                preload,
                "FAULT_FOLDER",
                watched.toString(),
                "FAULT_KIND",
                kind,
                "FAULT_STEP",
                String.valueOf(step)));
        step += stride) {
      struck++;
    }
    assertThat(struck).isGreaterThanOrEqualTo(5 / stride + 1);
    System.out.printf("%s, %s: %d steps%n", what, kind, struck);
  }

  /** A full disk must be named, in one line. Returns whether the fault struck. */
  static boolean run(Map<String, String> environment, Object... arguments) throws Exception {
    ProcessBuilder command = Product.command(arguments);
    command.environment().putAll(environment);
    Product.Result result = Product.run(command);
    if (!result.output().contains("FAULT\n")) {
      result.ok();
      return false;
    }
    if (environment.get("FAULT_KIND").equals("full")) {
      assertThat(result.failed()).contains("No space left on device");
    }
    return true;
  }
}
