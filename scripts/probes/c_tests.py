"""Runs the C unit tests on the probed build, each in a process of its own."""

import signal
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from endings import Ending, Result, environment

UNMUTATED_CPU_SECONDS = 60
MEMORY_MAX = 4 << 30


def ending_of(test: str, status: int, output: list[str]) -> Ending:
    """The runner prints FAILED only for a CHECK that does not hold."""
    if f"FAILED {test}" in output:
        return Ending.FAILED
    if status < 0:
        return Ending.TIMED_OUT if status == -signal.SIGXCPU else Ending.CRASHED
    return Ending.PASSED if status == 0 else Ending.NOT_STARTED


@dataclass(frozen=True)
class CTests:
    program: Path

    def run(self, test: str, probe: str | None, cpu_seconds: int) -> Result:
        """The limit is on CPU time, so a busy machine causes no time-out."""
        limits = ["--core=0", f"--as={MEMORY_MAX}", f"--cpu={cpu_seconds}:{cpu_seconds + 1}"]
        began = time.monotonic()
        process = subprocess.run(
            ["prlimit", *limits, str(self.program), test],
            env=environment(probe),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        output = process.stdout.decode(errors="replace").splitlines()
        ending = ending_of(test, process.returncode, output)
        return Result(test, ending, time.monotonic() - began, output)

    def run_all(self) -> list[Result]:
        names = subprocess.check_output([self.program, "--list"], text=True).split()
        return [self.run(name, None, UNMUTATED_CPU_SECONDS) for name in names]

    def run_mutant(self, probe: str, tests: list[Result]) -> Iterator[Ending]:
        for unmutated in sorted(tests, key=lambda result: result.seconds):
            yield self.run(unmutated.test, probe, 2 + int(5 * unmutated.seconds)).ending
