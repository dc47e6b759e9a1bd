"""Reads exclusions.txt, whose head describes its format, and exclusions-verified.txt."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from results import Result
from suites import Unit

WILDCARD = "..."
EXCEPTION_TYPE = r"[\w$]+(\.[\w$]+)*(: | at )"
TESTS_THEN_PINS = re.compile(r"((?:\S.*\n)+)((?: .*\n)*)")


@dataclass(frozen=True)
class Exclusion:
    """A test that may fail, but only in the ways that its pins describe."""

    test_id: str
    pins: tuple[str, ...]
    racy: bool  # whether it must pass in the end
    lies: bool  # whether it makes the server lie, so that an alarm in its unit is a true one

    def allows(self, result: Result) -> bool:
        patterns = (".*".join(map(re.escape, pin.split(WILDCARD))) for pin in self.pins)
        return result.status == "failed" and any(re.fullmatch(p, result.failure) for p in patterns)


def parse(text: str, units: Collection[Unit]) -> dict[str, Exclusion]:
    excluded: dict[str, Exclusion] = {}
    for paragraph in text.split("\n\n"):
        lines = paragraph.strip().splitlines()
        entries = "".join(line + "\n" for line in lines if not line.startswith("#"))
        for tests, pins in TESTS_THEN_PINS.findall(entries):
            for line in tests.splitlines():
                test_id = line.removesuffix(" racy").removesuffix(" lies")
                exclusion = Exclusion(
                    test_id,
                    tuple(map(str.strip, pins.splitlines())),
                    racy=line.endswith(" racy"),
                    lies=line.endswith(" lies"),
                )
                _require(lines[0].startswith("#"), test_id, "has no reason")
                _require(test_id not in excluded, test_id, "is listed twice")
                _check(exclusion, units)
                excluded[test_id] = exclusion
    return excluded


def read(units: Collection[Unit], verified: bool) -> dict[str, Exclusion]:
    """Where both files name a test, the one for verified deployments holds."""
    excluded: dict[str, Exclusion] = {}
    for name in ["exclusions.txt", *(["exclusions-verified.txt"] if verified else [])]:
        excluded |= parse(Path(__file__).with_name(name).read_text(), units)
    return excluded


def expects_alarms(unit: Unit, excluded: dict[str, Exclusion]) -> bool:
    whole_unit = excluded.get(unit.test_id(WILDCARD))
    return bool(whole_unit and whole_unit.lies)


def _check(exclusion: Exclusion, units: Collection[Unit]) -> None:
    test_id, pins = exclusion.test_id, exclusion.pins
    _require(any(test_id.startswith(unit.test_id("")) for unit in units), test_id, "is in no unit")
    _require(bool(pins), test_id, "has no pin")
    typed = all(re.match(EXCEPTION_TYPE, pin) for pin in pins)
    _require(typed, test_id, "has a pin that does not begin with an exception's type")


def _require(holds: bool, test_id: str, otherwise: str) -> None:
    if not holds:
        raise ValueError(f"The exclusion of {test_id} {otherwise}")
