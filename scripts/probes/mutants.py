#!/usr/bin/env python3
"""Removes each check of the trusted code in turn, and reports those that no assertion needs.

mutants.py BUILD CLASS_PATH SOURCE...

ONLY, in the environment, is a pattern for the places or keys of the mutants to try.
"""

import os
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from checks import Mutant
from endings import Ending
from suites import PassingSuite, passing_suites
from survey import survey

UNCAUGHT = Path("enclaves/tests/probes/uncaught.txt")
REASONS = ("redundant", "unreachable", "memory safety", "library failure", "no check")


@dataclass(frozen=True)
class Verdict:
    """`endings` are the ways in which the tests that the mutant could change ended."""

    endings: frozenset[Ending]
    reached: bool

    @property
    def caught(self) -> bool:
        return Ending.FAILED in self.endings

    def __str__(self) -> str:
        if self.caught:
            return "caught by an assertion"
        if faults := sorted(ending.value for ending in self.endings - {Ending.PASSED}):
            return f"no assertion, only: {', '.join(faults)}"
        if self.endings:
            return "survived, though it changed a value"
        return "reached, but changed no value" if self.reached else "reached by no test"


def try_mutant(suites: list[PassingSuite], mutant: Mutant) -> Verdict:
    """Looks no further than the first failed assertion."""
    seen = set()
    for ending in (ending for suite in suites for ending in suite.endings(mutant.probe)):
        seen.add(ending)
        if ending == Ending.FAILED:
            break
    return Verdict(frozenset(seen), any(suite.reaches(mutant.probe) for suite in suites))


def read_reasons(text: str) -> dict[str, str]:
    """The kind of reason for each key. Keys stand above their reason, which is indented."""
    reasons: dict[str, str] = {}
    for entry in re.split(r"\n{2,}", re.sub(r"(?m)^#.*\n", "", text).strip()):
        keys, _, reason = entry.partition("\n  ")
        kind, _, explanation = reason.partition(": ")
        if entry and (kind not in REASONS or not explanation):
            sys.exit(f"{UNCAUGHT}: this needs a reason that starts with one of {REASONS}:\n{keys}")
        reasons |= dict.fromkeys(keys.splitlines(), kind)
    return reasons


def complaints(keys: set[str], verdicts: dict[Mutant, Verdict], listed: Iterable[str]) -> list[str]:
    """`keys` are those of all mutants, and `verdicts` those of the ones that were tried."""
    listed = set(listed)
    caught = {mutant.key for mutant, verdict in verdicts.items() if verdict.caught}
    uncaught = {mutant.key for mutant in verdicts} - caught
    unstarted = {m.key for m, verdict in verdicts.items() if Ending.NOT_STARTED in verdict.endings}
    return [
        *(f"not caught, and not listed: {key}" for key in sorted(uncaught - listed)),
        *(f"listed, but caught: {key}" for key in sorted(listed & caught)),
        *(f"listed, but gone: {key}" for key in sorted(listed - keys)),
        *(f"not judged, since a suite did not start: {key}" for key in sorted(unstarted - caught)),
    ]


def print_counts(title: str, items: list[str]) -> None:
    print(f"{len(items):4} {title}")
    for item, count in Counter(items).most_common():
        print(f"{count:8} {item}")


def main() -> None:
    began = time.monotonic()
    folder, class_path, *sources = sys.argv[1:]
    reasons = read_reasons(UNCAUGHT.read_text())
    mutants = survey(sources)
    only = os.environ.get("ONLY", "")
    chosen = [mutant for mutant in mutants if re.search(only, f"{mutant.place} {mutant.key}")]
    if not chosen:
        sys.exit(f"No mutant matches {only}.")
    verdicts = {}
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(os.cpu_count()) as pool:
        suites = passing_suites(Path(folder).absolute(), class_path, temporary)
        tried = pool.map(lambda mutant: try_mutant(suites, mutant), chosen)
        for mutant, verdict in zip(chosen, tried, strict=True):
            verdicts[mutant] = verdict
            if not verdict.caught:
                reason = reasons.get(mutant.key, "NOT LISTED")
                print(f"{mutant.place}: {verdict} ({reason})\n    {mutant.key}", flush=True)
    print_counts(f"mutants, in {time.monotonic() - began:.0f} s", list(map(str, verdicts.values())))
    uncaught = [mutant.key for mutant, verdict in verdicts.items() if not verdict.caught]
    print_counts("not caught", [reasons.get(key, "NOT LISTED") for key in uncaught])
    if faults := complaints({mutant.key for mutant in mutants}, verdicts, reasons):
        sys.exit("\n".join([*faults, f"Add a test, or bring {UNCAUGHT} up to date."]))


if __name__ == "__main__":
    main()
