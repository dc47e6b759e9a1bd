"""What our own units share: they run as `UNIT.py DIST FETCHED`, in an empty folder."""

import contextlib
import re
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from unittest import SkipTest

import results
from ensemble import wait_for
from results import Result

DIST, FETCHED = map(Path, sys.argv[1:3])
EXAMPLES = Path(__file__).resolve().parents[2] / "client-tls/examples"
RESULTS = Path("results")


def check(name: str, test: Callable[[], object]) -> None:
    print(f"== {name}", flush=True)
    try:
        test()
        result = Result("passed", True)
    except SkipTest as reason:
        result = Result("skipped", False, str(reason))
    except Exception as failure:
        traceback.print_exc()
        result = Result("failed", True, repr(failure))
    results.append(RESULTS, name, result)


def classpath(name: str) -> str:
    return (FETCHED / f"{name}.classpath").read_text()


def output(*command: object, stdin: str = "") -> str:
    done = subprocess.run(
        [*map(str, command)], input=stdin, stdout=subprocess.PIPE, text=True, timeout=180
    )
    print(done.stdout, end="", flush=True)
    assert done.returncode == 0, f"{command[0]} ended with {done.returncode}"
    return done.stdout


@dataclass(frozen=True)
class Program:
    """A program in the background, whose output goes to a file that outlasts the run."""

    process: subprocess.Popen[bytes]
    log: Path

    def lines(self, pattern: str) -> list[str]:
        """The lines that match as a whole so far, or their group if the pattern has one."""
        return re.findall(f"(?m)^{pattern}$", self.log.read_text("utf-8", "replace"))

    def wait_for(self, pattern: str, count: int = 1) -> list[str]:
        def found() -> list[str] | None:
            ended = self.process.poll() is not None
            lines = self.lines(pattern)
            assert len(lines) >= count or not ended, f"the program ended: see {self.log}"
            return lines if len(lines) >= count else None

        return wait_for(f"{pattern!r} in {self.log}", found)


@contextlib.contextmanager
def started(name: str, *command: object) -> Iterator[Program]:
    log = Path(f"{name}.log")
    with (
        log.open("w") as out,
        subprocess.Popen(
            [*map(str, command)], stdin=subprocess.PIPE, stdout=out, stderr=out
        ) as process,
    ):
        try:
            yield Program(process, log)
        finally:
            process.kill()
