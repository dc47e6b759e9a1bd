#!/usr/bin/env python3
"""Tests the tests of the trusted code, on a build with probes in it.

probes.py rewrite SOURCE                               prints it with a switch around each check
probes.py coverage|mutants BUILD CLASS_PATH SOURCE...
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

LINES_WANTED = 0.9

# A check is any place that raises one of these errors, or that calls one of these functions.
ERRORS = (
    r"SK_E_(INTEGRITY|DENIED|UNSOLICITED|UNKNOWN_KEY|SEALED_FOREIGN|STALE_CHALLENGE|NO_KEYS|"
    r"REKEYED|BUNDLE_\w+|CERTIFICATE_(EXPIRED|REVOKED)|TOO_\w+|\w+_TOO_LONG)"
)
RAISED = re.compile(rf"(?<!== )(?<!!= )(?<!case )\b{ERRORS}\b(?!}}| \?)")
MISSHAPEN_REPLY = re.compile(r"\bSK_E_MALFORMED\b")
DENIED_BY_POLICY = re.compile(r"(?<=return )SK_DENIED|(?<=\? )SK_DENIED")
CALLED = re.compile(
    r"(?<!sk_error )(?<!SK_RESULT )(?<!bool )(?<!uint32_t )\b(sk_message_permit\w*|is_visible|"
    r"seen_add|check_(signatures|format|depth)|close_unwelcome|sk_tls_check_client|fits_clear|"
    r"sk_certificate_check_\w+|sk_sequence_is_number)\("
)
PREDICATES = {"is_visible", "fits_clear", "sk_sequence_is_number"}


@dataclass(frozen=True)
class Check:
    name: str
    start: int
    end: int
    passed: str


def call_end(text: str, start: int) -> int:
    depth = 0
    for index in range(text.index("(", start), len(text)):
        depth += {"(": 1, ")": -1}.get(text[index], 0)
        if depth == 0:
            return index + 1
    raise ValueError("a call does not end")


def checks_of(source: str) -> list[Check]:
    text = Path(source).read_text()
    spans = [(m.start(), m.end(), "SK_OK") for m in RAISED.finditer(text)]
    if source.endswith("/reply.c"):
        spans += [(m.start(), m.end(), "SK_OK") for m in MISSHAPEN_REPLY.finditer(text)]
    spans += [(m.start(), m.end(), "SK_ALWAYS") for m in DENIED_BY_POLICY.finditer(text)]
    spans += [
        (m.start(), call_end(text, m.start()), "1" if m[1] in PREDICATES else "0")
        for m in CALLED.finditer(text)
    ]

    def place(start: int) -> str:
        line = text.count("\n", 0, start) + 1
        column = start - text.rfind("\n", 0, start)
        return f"{source}:{line}:{column}"

    return [Check(place(start), start, end, passed) for start, end, passed in sorted(spans)]


def rewrite(source: str) -> None:
    text = Path(source).read_text()
    checks = checks_of(source)
    inserts = [(c.start, f'(sk_is_removed("{c.name}") ? {c.passed} : ') for c in checks]
    for at, insert in sorted(inserts + [(c.end, ")") for c in checks], reverse=True):
        text = text[:at] + insert + text[at:]
    print(f'#line 1 "{source}"\n{text}')


@dataclass(frozen=True)
class Suite:
    build: Path
    class_path: str

    def failure(self, removed: str) -> str | None:
        """The output of the first suite that fails without the check."""
        lying_host = [
            *("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", self.class_path),
            f"-XX:ErrorFile={self.build}/crash.log",
            *(f"-Dproject.root={Path.cwd()}", f"-Denclaves={self.build}"),
            *("org.junit.platform.console.ConsoleLauncher", "execute", "--fail-if-no-tests"),
            "--select-package=org.securekeeper.lying",
        ]
        for command in ([str(self.build / "c-tests")], lying_host):
            environment = os.environ | {"REMOVED_CHECK": removed}
            run = subprocess.run(command, env=environment, capture_output=True, check=False)
            if run.returncode != 0:
                return run.stdout.decode(errors="replace")
        return None

    def require_passing(self) -> None:
        for counts in self.build.rglob("*.gcda"):
            counts.unlink()
        if (failure := self.failure("")) is not None:
            sys.exit(f"{failure}\nThe tests fail with every check in place.")


def coverage(suite: Suite, sources: list[str]) -> None:
    run = total = 0
    for source in sources:
        counted = (suite.build / source).with_suffix(".o")
        command = ["gcov", "--json-format", "--stdout", str(counted)]
        report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        lines = [
            line for file in report["files"] if file["file"] == source for line in file["lines"]
        ]
        missed = sorted({line["line_number"] for line in lines if line["count"] == 0})
        total += len(lines)
        run += len(lines) - len(missed)
        if missed:
            print(f"{source}: not run: {' '.join(map(str, missed))}")
    print(f"{run} of {total} trusted lines ran: {run / total:.1%}")
    if run < LINES_WANTED * total:
        sys.exit(f"That is less than {LINES_WANTED:.0%}.")


def mutants(suite: Suite, sources: list[str]) -> None:
    only = os.environ.get("ONLY", "")
    names = [c.name for source in sources for c in checks_of(source) if re.search(only, c.name)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = pool.map(suite.failure, names)
        unnoticed = [name for name, failed in zip(names, failures, strict=True) if failed is None]
    print(f"{len(names) - len(unnoticed)} of {len(names)} removed checks made a test fail")
    if unnoticed or not names:
        sys.exit("\n".join(f"{name}: no test notices that it is gone" for name in unnoticed))


def main() -> None:
    verb, *arguments = sys.argv[1:]
    if verb == "rewrite":
        rewrite(arguments[0])
        return
    suite = Suite(Path(arguments[0]).absolute(), arguments[1])
    suite.require_passing()
    {"coverage": coverage, "mutants": mutants}[verb](suite, arguments[2:])


if __name__ == "__main__":
    main()
