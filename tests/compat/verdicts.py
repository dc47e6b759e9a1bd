"""The rule: a test that passes on stock passes on SecureKeeper, or fails as its exclusion says."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum

from exclusions import WILDCARD, Exclusion
from results import Result
from suites import OWN, Unit

ATTEMPTS = 3
STOCK_ATTEMPTS = 2
RACY_ATTEMPTS = 12  # a test that loses half of its races then fails one run in 4,000
WHOLE_UNIT = "*"
PORT_TIME_OR_ID = r"[0-9a-f]{5,}"
NO_RESULT = Result("missing", False, "no test of this name gave a result")

# Runs these tests of a unit, or all if none is named. Gives None if the process did not finish.
Run = Callable[[list[str]], dict[str, Result] | None]


class Kind(Enum):
    PASSED = "passed"
    FAILED = "failed"
    EXCLUDED = "excluded"
    FAILS_ON_STOCK = "fail on stock"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Verdict:
    unit: Unit
    test: str
    kind: Kind
    result: Result
    attempts: int
    exclusion: Exclusion | None = None

    @property
    def test_id(self) -> str:
        return self.unit.test_id(self.test)

    @property
    def is_open(self) -> bool:
        """Our own tests get one attempt. So do excluded ones, and a process that does not end."""
        final = self.unit.suite in OWN or self.test == WHOLE_UNIT or self.exclusion
        return self.kind is Kind.FAILED and not final

    @property
    def lost_a_race(self) -> bool:
        return bool(self.exclusion and self.exclusion.racy and self.exclusion.allows(self.result))


def judge(unit: Unit, here: Run, excluded: dict[str, Exclusion]) -> list[Verdict]:
    first = here([])
    if not first:
        problem = "the process did not finish" if first is None else "it ran no test"
        return [Verdict(unit, WHOLE_UNIT, Kind.FAILED, Result("failed", False, problem), 1)]
    prefix = unit.test_id("")
    listed = {key.removeprefix(prefix): e for key, e in excluded.items() if key.startswith(prefix)}
    if whole_unit := listed.pop(WILDCARD, None):
        listed = dict.fromkeys(first, whole_unit) | listed
    return [
        Verdict(unit, test, _kind(result, listed.get(test)), result, 1, listed.get(test))
        for test, result in (dict.fromkeys(listed, NO_RESULT) | first).items()
    ]


def _kind(result: Result, exclusion: Exclusion | None) -> Kind:
    if exclusion is None or result.status == "passed":
        return Kind(result.status)
    return Kind.EXCLUDED if exclusion.allows(result) and not exclusion.racy else Kind.FAILED


def may_appeal(verdicts: list[Verdict]) -> bool:
    return any(verdict.is_open or verdict.lost_a_race for verdict in verdicts)


def appeal(first: list[Verdict], here: Run, stock: Run) -> list[Verdict]:
    """Tries a unit's failures again, and on stock."""
    verdicts = {verdict.test: _race_again(verdict, here) for verdict in first}

    def failing() -> dict[str, Result]:
        return {test: v.result for test, v in verdicts.items() if v.is_open}

    for attempt in range(2, ATTEMPTS + 1):
        tests = failing()
        again = (here(list(tests)) if tests else None) or {}
        for test in tests.keys() & again.keys():
            if (result := again[test]).status != "skipped":
                kind = Kind(result.status)
                verdicts[test] = replace(verdicts[test], kind=kind, result=result, attempts=attempt)
        if attempt == 2:
            for test in _failing_alike(failing(), stock):
                verdicts[test] = replace(verdicts[test], kind=Kind.FAILS_ON_STOCK)
    return list(verdicts.values())


def _race_again(verdict: Verdict, here: Run) -> Verdict:
    while verdict.lost_a_race and verdict.attempts < RACY_ATTEMPTS:
        result = (here([verdict.test]) or {}).get(verdict.test, NO_RESULT)
        kind = _kind(result, verdict.exclusion)
        verdict = replace(verdict, kind=kind, result=result, attempts=verdict.attempts + 1)
    return verdict


def _failing_alike(failures: dict[str, Result], stock: Run) -> dict[str, Result]:
    """Only the same failure excuses one, or a stock server set up wrongly would excuse all."""
    for _ in range(STOCK_ATTEMPTS):
        found = (stock(list(failures)) if failures else None) or {}
        failures = {
            t: ours for t, ours in failures.items() if t in found and _alike(ours, found[t])
        }
    return failures


def _alike(ours: Result, theirs: Result) -> bool:
    ours_said, theirs_said = (re.sub(PORT_TIME_OR_ID, "", each.detail) for each in (ours, theirs))
    return theirs.status == "failed" and ours_said == theirs_said
