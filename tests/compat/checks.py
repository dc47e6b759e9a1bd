"""What our own units share: they run as `UNIT.py DIST FETCHED`, in an empty folder."""

import subprocess
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from unittest import SkipTest

import results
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
