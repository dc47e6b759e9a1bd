#!/usr/bin/env python3
"""Counts the trusted lines that the tests run.

coverage.py BUILD CLASS_PATH SOURCE...
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from suites import passing_suites

LINES_WANTED = 0.9


def main() -> None:
    folder, class_path, *sources = sys.argv[1:]
    build = Path(folder).absolute()
    with tempfile.TemporaryDirectory() as temporary:
        passing_suites(build, class_path, temporary)
    run = total = 0
    for source in sources:
        command = ["gcov", "--json-format", "--stdout", str((build / source).with_suffix(".o"))]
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


if __name__ == "__main__":
    main()
