"""How a test can end on the probed build, what that says of a mutant, and what a suite offers."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Protocol


class Ending(Enum):
    """Only FAILED catches a mutant."""

    PASSED = "passed"
    FAILED = "failed an assertion"
    CRASHED = "crash"
    THREW = "exception"
    TIMED_OUT = "time-out"
    NOT_STARTED = "no start"


class Verdict(Enum):
    CAUGHT = "caught by an assertion"
    NOT_JUDGED = "not judged, since a suite did not start"
    CRASHED = "no assertion failed, but a test crashed"
    HUNG = "no assertion failed, but a test hung"
    THREW = "no assertion failed, but a test threw"
    SURVIVED = "survived, though it changed a value"
    IDLE = "reached, but changed no value"
    UNREACHED = "reached by no test"

    @staticmethod
    def of(endings: set[Ending], reached: bool) -> "Verdict":
        """`endings` are those of the tests in which the mutant changes a value."""
        by_precedence = {
            Ending.FAILED: Verdict.CAUGHT,
            Ending.NOT_STARTED: Verdict.NOT_JUDGED,
            Ending.CRASHED: Verdict.CRASHED,
            Ending.TIMED_OUT: Verdict.HUNG,
            Ending.THREW: Verdict.THREW,
            Ending.PASSED: Verdict.SURVIVED,
        }
        otherwise = Verdict.IDLE if reached else Verdict.UNREACHED
        return next((v for ending, v in by_precedence.items() if ending in endings), otherwise)


@dataclass
class Result:
    test: str
    ending: Ending
    seconds: float = 0
    output: list[str] = field(default_factory=list)

    def was_decided_by(self, probe: str) -> bool:
        """Whether that probe's mutant would have changed a value in this unmutated run."""
        return f"PROBE decided {probe}" in self.output

    def reached(self, probe: str) -> bool:
        return f"PROBE reached {probe}" in self.output or self.was_decided_by(probe)


class Suite(Protocol):
    def run_all(self) -> list[Result]:
        """With every check in place."""

    def run_mutant(self, probe: str, tests: list[Result]) -> Iterator[Ending]:
        """Runs `tests` again without one check. A crash in one hides no other."""


def environment(probe: str | None) -> dict[str, str]:
    """For a process in which that probe's check is removed."""
    inherited = {name: value for name, value in os.environ.items() if name != "FORCED_PROBE"}
    return inherited if probe is None else inherited | {"FORCED_PROBE": probe}
