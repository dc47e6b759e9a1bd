"""The rule: a test that passes on stock passes on SecureKeeper, or is excluded with a reason."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum

from results import Result
from suites import OWN, Unit

ATTEMPTS = 3
STOCK_ATTEMPTS = 2
WHOLE_UNIT = "*"
PORT_TIME_OR_ID = r"[0-9a-f]{5,}"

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

    @property
    def test_id(self) -> str:
        return self.unit.test_id(self.test)


def judge(unit: Unit, here: Run, excluded: dict[str, str]) -> list[Verdict]:
    first = here([])
    if not first:
        problem = "the process did not finish" if first is None else "it ran no test"
        return [Verdict(unit, WHOLE_UNIT, Kind.FAILED, Result("failed", False, problem), 1)]
    verdicts = []
    for test, result in first.items():
        is_excluded = result.status == "failed" and unit.test_id(test) in excluded
        kind = Kind.EXCLUDED if is_excluded else Kind(result.status)
        verdicts.append(Verdict(unit, test, kind, result, 1))
    return verdicts


def may_appeal(verdicts: list[Verdict]) -> bool:
    """Our own tests get one attempt, and so does a process that hangs or crashes."""
    return any(
        v.kind is Kind.FAILED and v.unit.suite not in OWN and v.test != WHOLE_UNIT for v in verdicts
    )


def appeal(first: list[Verdict], here: Run, stock: Run) -> list[Verdict]:
    """Tries a unit's failures again, and on stock."""
    verdicts = {verdict.test: verdict for verdict in first}

    def failing() -> dict[str, Result]:
        return {test: v.result for test, v in verdicts.items() if v.kind is Kind.FAILED}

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
