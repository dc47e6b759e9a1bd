package org.securekeeper.cli;

import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.startup.Doctor;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "doctor",
    description = "Check this machine, and a replica's set-up on it. It changes nothing.")
final class DoctorCommand implements Callable<Integer> {
  @Parameters(arity = "0..1", paramLabel = "ZOO_CFG")
  @Nullable Path zooCfg;

  @Override
  public Integer call() {
    return Doctor.examine(zooCfg, DoctorCommand::print) ? 0 : 1;
  }

  private static void print(Doctor.Finding finding) {
    String verdict =
        switch (finding.verdict()) {
          case OK -> "ok";
          case WARNING -> "warn";
          case FAILURE -> "FAIL";
        };
    System.out.printf(
        "%-4s  %-11s  %s%n", verdict, finding.check(), Terminal.printable(finding.text()));
  }
}
