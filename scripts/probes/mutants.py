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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from checks import Mutant
from endings import Ending, Verdict
from suites import PassingSuite, passing_suites
from survey import survey
from uncaught import UNCAUGHT, complaints, read_reasons


def try_mutant(suites: list[PassingSuite], mutant: Mutant) -> Verdict:
    """Looks no further than the first failed assertion."""
    seen = set()
    for ending in (ending for suite in suites for ending in suite.endings(mutant.probe)):
        seen.add(ending)
        if ending == Ending.FAILED:
            break
    return Verdict.of(seen, any(suite.reaches(mutant.probe) for suite in suites))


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
            verdicts[mutant.key] = verdict
            if verdict != Verdict.CAUGHT:
                reason = reasons.get(mutant.key, "NOT LISTED")
                print(f"{mutant.place}: {verdict.value} ({reason})\n    {mutant.key}", flush=True)
    print_counts(
        f"mutants, in {time.monotonic() - began:.0f} s", [v.value for v in verdicts.values()]
    )
    uncaught = [key for key, verdict in verdicts.items() if verdict != Verdict.CAUGHT]
    print_counts("not caught", [reasons.get(key, "NOT LISTED") for key in uncaught])
    if faults := complaints({mutant.key for mutant in mutants}, verdicts, reasons):
        sys.exit("\n".join([*faults, f"Add a test, or bring {UNCAUGHT} up to date."]))


if __name__ == "__main__":
    main()
