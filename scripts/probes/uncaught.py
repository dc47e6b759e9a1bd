"""Reads the list of mutants that no assertion catches, and holds it against their verdicts."""

import re
import sys
from pathlib import Path

from endings import Verdict

UNCAUGHT = Path("enclaves/tests/probes/uncaught.txt")

# Each kind of reason, and the verdicts that it explains.
EXPLAINS = {
    "memory safety": {Verdict.CRASHED},
    "termination": {Verdict.HUNG},
    "redundant": {Verdict.SURVIVED},
    "unreachable": {Verdict.IDLE, Verdict.UNREACHED},
    "library failure": {Verdict.IDLE, Verdict.UNREACHED},
}


def read_reasons(text: str) -> dict[str, str]:
    """The kind of reason for each key. Keys stand above their reason, which is indented."""
    reasons: dict[str, str] = {}
    for entry in re.split(r"\n{2,}", re.sub(r"(?m)^#.*\n", "", text).strip()):
        keys, _, reason = entry.partition("\n  ")
        kind, _, explanation = reason.partition(": ")
        if entry and (kind not in EXPLAINS or not explanation):
            sys.exit(f"{UNCAUGHT}: this needs a reason, one of {list(EXPLAINS)}:\n{keys}")
        reasons |= dict.fromkeys(keys.splitlines(), kind)
    return reasons


def complaints(keys: set[str], verdicts: dict[str, Verdict], reasons: dict[str, str]) -> list[str]:
    """`keys` are those of all mutants, and `verdicts` those of the ones that were tried."""
    faults = [f"listed, but gone: {key}" for key in sorted(reasons.keys() - keys)]
    for key, verdict in verdicts.items():
        if key not in reasons and verdict != Verdict.CAUGHT:
            faults.append(f"not caught, and not listed: {key}")
        elif key in reasons and verdict not in EXPLAINS[reasons[key]]:
            faults.append(f'"{reasons[key]}" does not explain "{verdict.value}": {key}')
    return faults
