"""The rule that decides a run, tried on scripted outcomes."""

import contextlib
import io
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

import alarms
import exclusions
import report
from exclusions import Exclusion
from results import Result
from suites import Unit, units
from verdicts import RACY_ATTEMPTS, Kind, Run, Verdict, appeal, judge, may_appeal

UNIT = Unit("curator", "Class")
ENTRY = "# Why.\ncurator:Class#test\n"
PIN = "  a.Error: /... has <53> bytes at line 9 from 4\n"
RACY = f"# Why.\ncurator:Class#test racy\n{PIN}"
PINNED = Result("failed", True, "a.Error: /node has <53> bytes", "line 9 from 4")
PASSED = Result("passed", True)


def scripted(*statuses: str | None, served: bool = True) -> Run:
    """Each run of the one test has the next status. None is a process that does not finish."""
    runs = iter(statuses)
    return lambda tests: {"test": Result(status, served)} if (status := next(runs)) else None


def giving(*results: Result | None) -> Run:
    """As `scripted`, with whole results. One run more than there are results is an error."""
    runs = iter(results)
    return lambda tests: {"test": result} if (result := next(runs)) else None


def decide(here: Run, stock: Run, excluded: dict[str, Exclusion]) -> list[Verdict]:
    first = judge(UNIT, here, excluded)
    return appeal(first, here, stock) if may_appeal(first) else first


def succeeds(verdicts: list[Verdict], *raised: str) -> bool:
    with contextlib.redirect_stdout(io.StringIO()):
        return report.summarise(verdicts, [*raised])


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

    def test_a_run_fails_without_a_test_that_reached_an_enclave(self) -> None:
        self.assertTrue(succeeds(decide(scripted("passed"), scripted(), {})))
        self.assertFalse(succeeds(decide(scripted("passed", served=False), scripted(), {})))
        self.assertFalse(succeeds(decide(lambda tests: {}, scripted(), {})))

    def test_an_alarm_fails_a_run_whose_tests_all_pass(self) -> None:
        self.assertFalse(succeeds(decide(scripted("passed"), scripted(), {}), "a ledger halted"))

    def test_alarms_are_found_in_a_jobs_output_and_in_a_replicas_log(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "log").write_text("fine\nClosing: the host sent a reply ahead\n")
            (folder / "server-2.log").write_text("This replica serves no client, because why\n")
            found = [alarm.removeprefix(name) for alarm in alarms.find(folder)]
        self.assertEqual(
            found,
            ["/log: the host sent a reply ahead", "/server-2.log: serves no client, because why"],
        )


class ExclusionsTest(unittest.TestCase):
    def kinds(self, here: Run, stock: Run, text: str = ENTRY + PIN) -> dict[str, Kind]:
        return {v.test: v.kind for v in decide(here, stock, exclusions.parse(text, [UNIT]))}

    def test_the_pinned_failure_is_excluded(self) -> None:
        self.assertEqual(self.kinds(giving(PINNED), giving()), {"test": Kind.EXCLUDED})

    def test_an_excluded_test_may_pass(self) -> None:
        self.assertEqual(self.kinds(giving(PASSED), giving()), {"test": Kind.PASSED})

    def test_any_other_outcome_fails_without_a_retry(self) -> None:
        for other in (
            replace(PINNED, detail="b.Error: /node has <53> bytes"),
            replace(PINNED, detail="a_Error: /node has <53> bytes"),
            replace(PINNED, detail="a.Error: /node has <54> bytes"),
            replace(PINNED, place="line 9 from 41"),
            replace(PINNED, place=""),
            replace(PINNED, status="skipped"),
        ):
            with self.subTest(other):
                self.assertEqual(self.kinds(giving(other), giving()), {"test": Kind.FAILED})

    def test_a_crash_fails(self) -> None:
        self.assertEqual(self.kinds(giving(None), giving()), {"*": Kind.FAILED})

    def test_an_entry_whose_test_did_not_run_fails(self) -> None:
        kinds = self.kinds(lambda tests: {"other": PASSED}, giving())
        self.assertEqual(kinds, {"test": Kind.FAILED, "other": Kind.PASSED})

    def test_the_retry_of_a_neighbour_does_not_clear_an_excluded_test(self) -> None:
        def here(tests: list[str]) -> dict[str, Result]:
            return dict.fromkeys(["test", "other"], PASSED if tests else Result("failed", True))

        self.assertEqual(self.kinds(here, giving()), {"test": Kind.FAILED, "other": Kind.PASSED})

    def test_a_pin_belongs_to_the_tests_just_above_it(self) -> None:
        text = f"{ENTRY}curator:Class#twin\n{PIN}curator:Class#other\n  b.Error at line 1\n"
        kinds = self.kinds(
            lambda _: dict.fromkeys(["test", "twin", "other"], PINNED), giving(), text
        )
        self.assertEqual(
            kinds, {"test": Kind.EXCLUDED, "twin": Kind.EXCLUDED, "other": Kind.FAILED}
        )

    def test_an_entry_for_a_whole_unit_pins_each_of_its_tests(self) -> None:
        outcomes = {"test": PINNED, "other": replace(PINNED, place="line 1")}
        kinds = self.kinds(lambda _: outcomes, giving(), f"# Why.\ncurator:Class#...\n{PIN}")
        self.assertEqual(kinds, {"test": Kind.EXCLUDED, "other": Kind.FAILED})

    def test_alarms_are_expected_only_of_a_unit_that_is_marked_as_lying(self) -> None:
        for entry, expected in (("... lies", True), ("...", False), ("test lies", False)):
            excluded = exclusions.parse(f"# Why.\ncurator:Class#{entry}\n{PIN}", [UNIT])
            self.assertEqual(exclusions.expects_alarms(UNIT, excluded), expected)

    def test_a_racy_test_must_pass_in_the_end(self) -> None:
        lost = [PINNED] * (RACY_ATTEMPTS - 1)
        self.assertEqual(self.kinds(giving(*lost, PASSED), giving(), RACY), {"test": Kind.PASSED})
        self.assertEqual(self.kinds(giving(*lost, PINNED), giving(), RACY), {"test": Kind.FAILED})

    def test_a_racy_test_is_run_again_only_after_a_pinned_failure(self) -> None:
        other = replace(PINNED, place="line 1")
        for here in (giving(other), giving(PINNED, other), giving(PINNED, None)):
            self.assertEqual(self.kinds(here, giving(), RACY), {"test": Kind.FAILED})

    def test_a_faulty_entry_is_refused(self) -> None:
        for text, complaint in (
            (ENTRY, "has no pin"),
            (f"{ENTRY}{PIN}curator:Class#other\n", "has no pin"),
            (f"# Why.\n\ncurator:Class#test\n{PIN}", "has no reason"),
            (f"{ENTRY}  ...\n", "an exception's type"),
            (f"{ENTRY}{PIN}\n{ENTRY}{PIN}", "listed twice"),
            (f"# Why.\ncurator:ClassTwo#test\n{PIN}", "in no unit"),
        ):
            with self.subTest(text), self.assertRaisesRegex(ValueError, complaint):
                exclusions.parse(text, [UNIT])

    def test_the_real_list_is_well_formed(self) -> None:
        plain, verified = (exclusions.read(units(), verified) for verified in (False, True))
        self.assertTrue(plain)
        self.assertLessEqual(plain.keys(), verified.keys())
