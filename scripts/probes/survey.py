"""Accounts for every check of the trusted code, and says what gets no mutant."""

import re
from collections import defaultdict
from pathlib import Path

from c_source import Source
from checks import (
    Check,
    LeftOut,
    Mutant,
    branch_conditions,
    checks_of,
    mutants_of,
    shared_functions,
    trusted_files,
)

NO_BRANCH_MUTANT = "conditions of an `if` with no mutant in them, though their body may have one"


def print_places(title: str, places: list[tuple[str, int]]) -> None:
    lines = defaultdict(list)
    for path, line in places:
        lines[Path(path).name].append(str(line))
    print(f"{len(places):8} {title}")
    for name, numbers in lines.items():
        print(f"{'':10} {name}: {' '.join(numbers)}")


def plain_branches(source: Source, checks: list[Check]) -> list[tuple[str, int]]:
    return [
        (source.path, source.line(condition.start))
        for condition in branch_conditions(source)
        if not any(check.forced and condition.holds(check.span) for check in checks)
    ]


def errors_passed_on(source: Source, checks: list[Check]) -> int:
    tried = {match.end() for match in re.finditer(r"\bSK_TRY\(", source.code)}
    return len(tried - {check.span.start for check in checks})


def survey(built: list[str]) -> list[Mutant]:
    """Prints the account, and returns the mutants of the files that are `built`."""
    shared = shared_functions()
    found = {source: checks_of(source, shared) for source in map(Source, trusted_files())}
    left_out = defaultdict(list)
    for source, checks in found.items():
        for check in checks:
            if reason := check.left_out if source.path in built else LeftOut.NOT_BUILT:
                left_out[reason].append((source.path, source.line(check.span.start)))
    total = sum(map(len, found.values()))
    print(f"{total:4} checks, of which {sum(map(len, left_out.values()))} get no mutant:")
    for reason, places in left_out.items():
        print_places(reason.value, places)
    print("Not taken for checks:")
    print_places(NO_BRANCH_MUTANT, [at for pair in found.items() for at in plain_branches(*pair)])
    passed_on = sum(errors_passed_on(*pair) for pair in found.items())
    print(f"{passed_on:8} uses of SK_TRY that only pass on an error")
    print(f"{'':8} loop bounds, other conditions of a `?`, and wiping", flush=True)
    return [m for s, checks in found.items() if s.path in built for m in mutants_of(s, checks)]
