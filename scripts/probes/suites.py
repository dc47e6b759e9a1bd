"""The suites that judge the trusted code, and how they run with every check in place."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from c_tests import CTests
from endings import Ending, Result, Suite
from lying_host import LyingHost


@dataclass(frozen=True)
class PassingSuite:
    suite: Suite
    unmutated: list[Result]

    def endings(self, probe: str) -> Iterator[Ending]:
        """Of the tests in which a mutant changes a value. It cannot fail any other."""
        decided = [result for result in self.unmutated if result.was_decided_by(probe)]
        return self.suite.run_mutant(probe, decided)

    def reaches(self, probe: str) -> bool:
        return any(result.reached(probe) for result in self.unmutated)


def require_passing(suite: Suite) -> PassingSuite:
    results = suite.run_all()
    faults = [result for result in results if result.ending != Ending.PASSED]
    for fault in faults:
        said = [line for line in fault.output if not line.startswith("PROBE ")]
        print(f"{fault.test}: {fault.ending.value}", *said, sep="\n", file=sys.stderr)
    if faults or not results:
        sys.exit("The tests do not pass with every check in place.")
    return PassingSuite(suite, results)


def passing_suites(build: Path, class_path: str, temporary: str) -> list[PassingSuite]:
    """The quicker first. Running them also leaves fresh counts of lines in `build`."""
    suites: list[Suite] = [CTests(build / "c-tests"), LyingHost(build, class_path, temporary)]
    for counts in build.rglob("*.gcda"):
        counts.unlink()
    with ThreadPoolExecutor() as pool:
        return list(pool.map(require_passing, suites))
