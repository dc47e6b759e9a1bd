#!/usr/bin/env python3
"""Finds the checks of the trusted code, and says how to remove each.

checks.py SOURCE   prints it with a probe around each check

A check is one of these:
- a condition of an SK_ENSURE or of a `? SK_OK : error`, split at each `&&`;
- a truth value that a function returns or stores, split in the same way;
- each side of an `||` in such a value, or in an `if` that returns a refusal, false, 0 or NULL;
- any other place that gives an error, a denial, or a refusal to Mbed TLS;
- a call of a function that verifies, or that answers yes or no.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from c_source import Function, Source, Span

REFUSAL = r"\b(?:SK_E_\w+|SK_DENIED|MBEDTLS_(?:ERR_\w+|X509_BADCERT_\w+|SSL_VERIFY_REQUIRED))\b"
GIVEN = re.compile(rf"(?<![=!]= )(?<!case ){REFUSAL}(?! !?=)")
GUARDED = re.compile(rf"\?\s+(?:SK_OK|0)\s+:\s+({REFUSAL})")
STORED = re.compile(r"^ +(?:bool \w+|\*holds) =\s([^;]+);", re.MULTILINE)
RETURNED = re.compile(r"\breturn ([^;]+);")
TURNS_AWAY = re.compile(rf" {{\s+return (?:false|0|NULL|({REFUSAL}));")
TABLE = re.compile(r"\b[A-Z_]+\[\] = (?={)")
# What a refusal becomes, where that is not 0.
LENIENT = {"SK_DENIED": "SK_ALWAYS", "MBEDTLS_SSL_VERIFY_REQUIRED": "MBEDTLS_SSL_VERIFY_OPTIONAL"}

# A function of ours verifies if all it can do is answer: see `only_answers`. Those that also write,
# and those of the libraries, are known by name. Each of them returns 0 to accept.
VERIFIES = re.compile(
    r"\w*(check_\w+|memcmp|unseal)|psa_verify_\w+|sk_((gcm|xaes|siv)_open|open_once)"
)


class LeftOut(Enum):
    """Why a check has no mutant."""

    ALLOCATION = "whether an allocation succeeded"
    LIBRARY = "a library call's status, in SK_CRYPTO"
    TABLE = "an entry of a constant table, where no probe can stand"
    NOT_BUILT = "in a file that only SGX builds, or in a header"


@dataclass(frozen=True)
class Check:
    """It has a mutant for each of `forced`, in which its expression always has that value."""

    span: Span
    label: str
    forced: tuple[str, ...] = ()
    left_out: LeftOut | None = None


@dataclass(frozen=True)
class Mutant:
    """`key` names it without a line number, so that it outlasts changes nearby."""

    key: str
    place: str
    span: Span
    forced: str

    @property
    def probe(self) -> str:
        return f"{self.place}:{self.span.start}-{self.span.end}={self.forced}"


def trusted_files() -> list[str]:
    folders = [Path("enclaves", name) for name in ("common", "entry", "counter")]
    return sorted(str(file) for folder in folders for file in folder.rglob("*.[ch]"))


def shared_functions() -> list[Function]:
    return [f for path in trusted_files() if path.endswith(".h") for f in Source(path).functions]


def only_answers(function: Function) -> bool:
    writes = any(re.search(r"[*[]", p) and not p.startswith("const ") for p in function.parameters)
    return function.result in ("bool", "sk_error", "SK_RESULT") and not writes


def conditions(source: Source) -> Iterator[tuple[Span, Span]]:
    """Each condition that must hold, and the error that it guards against."""
    for match in re.finditer(r"\bSK_ENSURE\(", source.code):
        condition, error = source.arguments(match.start())
        yield condition, error
    for match in GUARDED.finditer(source.code):
        yield source.condition_before(match.start()), Span(*match.span(1))


def truth_values(source: Source) -> Iterator[Span]:
    """Each that a function stores or returns, unless it is `true` already."""
    predicates = {function.name for function in source.functions if function.result == "bool"}
    returned = RETURNED.finditer(source.code)
    answers = [match for match in returned if source.function_at(match.start()) in predicates]
    for match in [*STORED.finditer(source.code), *answers]:
        if match[1] != "true":
            yield source.trim(*match.span(1))


def condition_checks(source: Source) -> Iterator[Check]:
    for value in truth_values(source):
        for part in source.conjuncts(value):
            yield Check(part, source.quote(part), ("true",))
    for condition, error in conditions(source):
        for part in source.conjuncts(condition):
            text = source.quote(part)
            if source.quote(error) == "SK_E_MEMORY" and "<" not in text:  # else it is a limit
                yield Check(part, text, left_out=LeftOut.ALLOCATION)
            else:
                yield Check(part, text, ("true",))
    for match in re.finditer(r"\bSK_CRYPTO\(", source.code):
        yield Check(Span(*match.span()), "SK_CRYPTO", left_out=LeftOut.LIBRARY)


def branch_conditions(source: Source) -> Iterator[Span]:
    for match in re.finditer(r"\bif \(", source.code):
        yield Span(match.end(), source.through_bracket(match.start()).end - 1)


def alternative_checks(source: Source) -> Iterator[Check]:
    """Each reason that is enough alone. A refusal with only one reason has a mutant already."""
    lists = [sides for sides in map(source.disjuncts, truth_values(source)) if len(sides) > 1]
    for condition in branch_conditions(source):
        body = TURNS_AWAY.match(source.code, condition.end + 1)
        sides = source.disjuncts(condition)
        if body and (len(sides) > 1 or not body[1]):
            lists.append(sides)
    return (Check(side, source.quote(side), ("false",)) for sides in lists for side in sides)


def refusal_checks(source: Source) -> Iterator[Check]:
    guarded = [error for _, error in conditions(source)]
    tables = [source.through_bracket(match.end()) for match in TABLE.finditer(source.code)]
    for match in GIVEN.finditer(source.code):
        span, name = Span(*match.span()), match[0]
        if any(error.holds(span) for error in guarded):
            continue
        if any(table.holds(span) for table in tables):
            yield Check(span, name, left_out=LeftOut.TABLE)
        elif name in ("SK_E_MEMORY", "MBEDTLS_ERR_SSL_ALLOC_FAILED"):
            yield Check(span, name, left_out=LeftOut.ALLOCATION)
        else:
            yield Check(span, name, (LENIENT.get(name, "0"),))


def call_checks(source: Source, shared: list[Function]) -> Iterator[Check]:
    """Either answer of a predicate may be the one that lets something in, so each is forced."""
    answering = {f.name: f for f in [*shared, *source.functions] if only_answers(f)}
    declarations = {function.start for function in source.functions}
    wholes = [*(condition for condition, _ in conditions(source)), *truth_values(source)]
    parts = [part for whole in wholes for part in source.conjuncts(whole)]
    decided = [part for part in parts if not source.has_alternatives(part)]
    for match in re.finditer(r"\b(\w+)\(", source.code):
        name = match[1]
        if match.start() in declarations or not (name in answering or VERIFIES.fullmatch(name)):
            continue
        span = source.through_bracket(match.start())
        if not any(part.holds(span) for part in decided):  # else it is that condition's check
            is_predicate = name in answering and answering[name].result == "bool"
            yield Check(span, source.quote(span), ("true", "false") if is_predicate else ("0",))


def checks_of(source: Source, shared: list[Function]) -> list[Check]:
    found = [*condition_checks(source), *refusal_checks(source), *call_checks(source, shared)]
    taken = {check.span for check in found}
    found += [check for check in alternative_checks(source) if check.span not in taken]
    return sorted(found, key=lambda check: (check.span.start, -check.span.end))


def mutants_of(source: Source, checks: list[Check]) -> list[Mutant]:
    mutants = []
    seen: Counter[str] = Counter()
    for check in checks:
        start = check.span.start
        for forced in check.forced:
            key = f"{Path(source.path).name} {source.function_at(start)}: {check.label} => {forced}"
            seen[key] += 1
            key += f" #{seen[key]}" if seen[key] > 1 else ""
            mutants.append(Mutant(key, f"{source.path}:{source.line(start)}", check.span, forced))
    return mutants


def with_probes(source: Source, mutants: list[Mutant]) -> str:
    """`mutants` has outer expressions before those inside them. Each line keeps its number."""
    inserts = [(mutant.span.end, "))") for mutant in mutants]
    for index, mutant in enumerate(mutants):
        cast = "(bool)" if mutant.forced in ("true", "false") else ""
        inserts.append((mutant.span.start, f"sk_probe(&sites[{index}], {mutant.forced}, {cast}("))
    text = source.text
    for at, insert in reversed(sorted(inserts, key=lambda pair: pair[0])):
        text = text[:at] + insert + text[at:]
    sites = "".join(f'{{"{mutant.probe}"}}, ' for mutant in mutants)
    return f'static sk_probe_site sites[] = {{{sites}{{0}}}};\n#line 1 "{source.path}"\n{text}'


if __name__ == "__main__":
    given = Source(sys.argv[1])
    print(with_probes(given, mutants_of(given, checks_of(given, shared_functions()))))
