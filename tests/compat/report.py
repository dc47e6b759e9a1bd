"""Prints what a run found, and says whether it is a success."""

from collections import Counter
from pathlib import Path

from results import Result
from verdicts import Kind, Verdict

COLUMNS = [*(kind.value for kind in Kind), "retried", "in enclave"]


def write_all(verdicts: list[Verdict], file: Path) -> None:
    rows = [
        (v.test_id, v.kind.value, f"attempts={v.attempts}", f"enclave={v.result.served}")
        + (v.result.failure,)
        for v in verdicts
    ]
    file.write_text("".join("\t".join(row) + "\n" for row in sorted(rows)), "utf-8")


def summarise(verdicts: list[Verdict], alarms: list[str]) -> bool:
    passed = [v for v in verdicts if v.kind is Kind.PASSED]
    _list("Passed on a later attempt", [v for v in passed if v.attempts > 1])
    _list("Passed although excluded", [v for v in passed if v.exclusion and not v.exclusion.racy])
    _list("Fail on stock too", [v for v in verdicts if v.kind is Kind.FAILS_ON_STOCK])
    _list("SKIPPED", [v for v in verdicts if v.kind is Kind.SKIPPED and v.unit.suite == "examples"])
    _list("FAILED", [v for v in verdicts if v.kind is Kind.FAILED])

    suites = sorted({v.unit.suite for v in verdicts})
    print()
    _row("suite", [*COLUMNS])
    idle = []
    for suite in suites:
        kinds = Counter(v.kind for v in verdicts if v.unit.suite == suite)
        retried = sum(v.attempts > 1 for v in passed if v.unit.suite == suite)
        served = sum(v.result.served for v in passed if v.unit.suite == suite)
        _row(suite, [*(kinds[kind] for kind in Kind), retried, served])
        if not served:
            idle.append(suite)
    print("The last two columns count passed tests: the flaky, and those that used an enclave.")
    for suite in idle:
        print(f"FAILED: no test of {suite} passed through an enclave")
    quiet = is_quiet(alarms)

    failed = sum(v.kind is Kind.FAILED for v in verdicts)
    skipped = len(verdicts) - len(passed) - failed
    failures = failed + len(idle) + len(alarms)
    print(f"compat: {len(passed)} passed, {failures} failed, {skipped} skipped")
    return not failed and not idle and quiet


def is_quiet(alarms: list[str]) -> bool:
    """No retry and no run on stock excuses an alarm."""
    for alarm in alarms:
        print(f"FAILED: an alarm in {alarm}")
    return not alarms


def tally(outcomes: Counter[tuple[str, Result]]) -> None:
    """Prints how often a repeated test had each outcome on each server."""
    rows = [(server, r.status, r.failure, count) for (server, r), count in outcomes.items()]
    for server, status, failure, count in sorted(rows):
        print(f"{server:<12} {count:>5} {status:<7} {failure}".rstrip())


def _list(title: str, verdicts: list[Verdict]) -> None:
    if verdicts:
        print(f"\n{title}:")
    for verdict in verdicts:
        if verdict.kind is Kind.FAILED and verdict.exclusion:
            print(f"  {verdict.test_id}\n    found:  {verdict.result.failure}")
            print(*(f"    pinned: {pin}" for pin in verdict.exclusion.pins), sep="\n")
        else:
            print(f"  {verdict.test_id}  {verdict.result.detail[:160]}".rstrip())


def _row(first: str, cells: list[object]) -> None:
    widths = [len(title) + 3 for title in COLUMNS]
    print(f"{first:<9}", *(f"{c!s:>{w}}" for c, w in zip(cells, widths, strict=True)), sep="")
