"""The rule that decides a run, tried on scripted outcomes."""

import contextlib
import io
import unittest

import exclusions
import report
from results import Result
from suites import Unit
from verdicts import Kind, Run, Verdict, appeal, judge, may_appeal

UNIT = Unit("curator", "Class")


def scripted(*statuses: str | None, served: bool = True) -> Run:
    """Each run of the one test has the next status. None is a process that does not finish."""
    runs = iter(statuses)
    return lambda tests: {"test": Result(status, served)} if (status := next(runs)) else None


def decide(here: Run, stock: Run, excluded: dict[str, str]) -> list[Verdict]:
    first = judge(UNIT, here, excluded)
    return appeal(first, here, stock) if may_appeal(first) else first


def succeeds(verdicts: list[Verdict]) -> bool:
    with contextlib.redirect_stdout(io.StringIO()):
        return report.summarise(verdicts, {})


class VerdictsTest(unittest.TestCase):
    def kind(self, here: Run, stock: Run) -> Kind:
        (verdict,) = decide(here, stock, {})
        return verdict.kind

    def test_a_test_that_passes_on_stock_even_once_must_pass_here(self) -> None:
        here = scripted("failed", "failed", "failed")
        self.assertIs(self.kind(here, scripted("failed", "passed")), Kind.FAILED)

    def test_a_test_that_always_fails_on_stock_is_no_failure(self) -> None:
        here = scripted("failed", "failed")
        self.assertIs(self.kind(here, scripted("failed", "failed")), Kind.FAILS_ON_STOCK)

    def test_another_failure_on_stock_excuses_nothing(self) -> None:
        def stock(tests: list[str]) -> dict[str, Result]:
            return {"test": Result("failed", False, "cannot connect")}

        self.assertIs(self.kind(scripted("failed", "failed", "failed"), stock), Kind.FAILED)

    def test_a_crash_or_a_skip_excuses_nothing(self) -> None:
        self.assertIs(self.kind(scripted(None), scripted()), Kind.FAILED)
        self.assertIs(self.kind(scripted("failed", "skipped", None), scripted(None)), Kind.FAILED)

    def test_a_late_pass_keeps_its_count(self) -> None:
        (verdict,) = decide(scripted("failed", "failed", "passed"), scripted("passed"), {})
        self.assertEqual((verdict.kind, verdict.attempts), (Kind.PASSED, 3))

    def test_an_exclusion_needs_a_reason(self) -> None:
        excluded = exclusions.parse("# Why.\ncurator:Class#test\n")
        self.assertIs(decide(scripted("failed"), scripted(), excluded)[0].kind, Kind.EXCLUDED)
        self.assertRaises(ValueError, exclusions.parse, "# Why.\n\ncurator:Class#test\n")

    def test_a_run_fails_without_a_test_that_reached_an_enclave(self) -> None:
        self.assertTrue(succeeds(decide(scripted("passed"), scripted(), {})))
        self.assertFalse(succeeds(decide(scripted("passed", served=False), scripted(), {})))
        self.assertFalse(succeeds(decide(lambda tests: {}, scripted(), {})))
