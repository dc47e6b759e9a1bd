"""Runs the JUnit tests of the lying host on the probed enclaves, and reads JUnit's test feed."""

import re
import signal
import subprocess
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from endings import Ending, Result, environment

PACKAGE = "org.securekeeper.lying"
SECONDS_MAX = 300  # for one JVM, which needs about ten for all the tests

EVENT = re.compile(r"JUnit Jupiter > (\w+) > (\w+)\(.* :: (STARTED|SUCCESSFUL|FAILED|ABORTED)")
ASSERTION = re.compile(r"\s*[\w.]+\.\w*(Assertion(Failed)?|MultipleFailures)Error\b")


def read_feed(lines: Iterable[str]) -> Iterator[Result]:
    """A test that the feed leaves unfinished comes last, as a crash."""
    current: Result | None = None
    failing = False
    for line in (line.rstrip("\n") for line in lines):
        event = EVENT.fullmatch(line)
        if event and event[3] == "STARTED":
            current, failing = Result(f"{event[1]}#{event[2]}", Ending.CRASHED), False
        elif current and event and event[3] == "SUCCESSFUL":
            current.ending = Ending.PASSED
        elif current and event:
            failing = True  # the next line has what was thrown
        elif current:
            current.output.append(line)
            if failing:
                current.ending = Ending.FAILED if ASSERTION.match(line) else Ending.THREW
        if current and current.ending != Ending.CRASHED:
            yield current
            current = None
    if current:
        yield current


@dataclass(frozen=True)
class LyingHost:
    build: Path
    class_path: str
    temporary: str

    def command(self, tests: list[str]) -> list[str]:
        return [
            *("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"),
            *("-XX:-CreateCoredumpOnCrash", f"-XX:ErrorFile={self.temporary}/crash-%p.log"),
            *("-cp", self.class_path, f"-Djava.io.tmpdir={self.temporary}"),
            *(f"-Dproject.root={Path.cwd()}", f"-Denclaves={self.build}"),
            *("org.junit.platform.console.ConsoleLauncher", "execute", "--fail-if-no-tests"),
            *("--details=testfeed", "--disable-ansi-colors", f"--select-package={PACKAGE}"),
            *(f"--include-methodname={PACKAGE}.{test}" for test in tests),
        ]

    def run(self, tests: list[str], probe: str | None) -> Iterator[Result]:
        """One JVM, which is ended when the caller has seen enough. No `tests` means all."""
        with subprocess.Popen(
            self.command(tests),
            env=environment(probe),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as jvm:
            timer = threading.Timer(SECONDS_MAX, jvm.kill)
            timer.start()
            try:
                passed = True
                for result in read_feed(jvm.stdout or ()):
                    if result.ending == Ending.CRASHED and jvm.wait() == -signal.SIGKILL:
                        result.ending = Ending.TIMED_OUT
                    passed &= result.ending == Ending.PASSED
                    yield result
                if jvm.wait() != 0 and passed:  # something failed outside every test
                    yield Result(
                        PACKAGE, Ending.NOT_STARTED, output=[" ".join(self.command(tests))]
                    )
            finally:
                timer.cancel()
                jvm.kill()

    def run_all(self) -> list[Result]:
        return list(self.run([], None))

    def run_mutant(self, probe: str, tests: list[Result]) -> Iterator[Ending]:
        left = {result.test for result in tests}
        while left:
            before = len(left)
            for result in self.run(sorted(left), probe):
                left.discard(result.test)
                yield result.ending
            if len(left) == before:
                yield Ending.NOT_STARTED
                return
