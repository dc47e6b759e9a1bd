#!/usr/bin/env python3
"""Counts the trusted code of one build: tcb.py BUILD_FOLDER.

The files are those that the compiler read. A line counts if it has anything but comments.
"""

import re
import subprocess
import sys
from pathlib import Path

COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|("(?:\\.|[^"\\\n])*")', re.DOTALL)
GROUPS = {
    "ours": "enclaves/",
    "generated (Jute bindings, edge code)": r"build/(generated|\w+/edge)/",
    "Mbed TLS (whole files; its configuration drops much of them)": "build/deps/mbedtls/",
}


def code_lines(file: Path) -> int:
    code = COMMENT_OR_STRING.sub(lambda found: found[1] or "", file.read_text())
    return sum(1 for line in code.splitlines() if line.strip())


def compiled_files(build: Path) -> set[str]:
    lists = [file for file in build.rglob("*.d") if "sanitized" not in file.parts]
    names = {word for file in lists for word in re.findall(r"\S+\.[ch]\b", file.read_text())}
    return {name for name in names if Path(name).exists()}


def code_size(enclave: Path) -> int:
    table = subprocess.run(["size", enclave], check=True, capture_output=True, text=True).stdout
    return int(table.splitlines()[1].split()[0])


def main() -> None:
    build = Path(sys.argv[1])
    files = compiled_files(build)
    print(f"Trusted lines of C in the {build.name} build:")
    for group, pattern in GROUPS.items():
        print(f"{sum(code_lines(Path(f)) for f in files if re.match(pattern, f)):8}  {group}")
    print("IPP Crypto and the SGX runtime are linked as binaries. With them, the machine code is:")
    for kind in ("entry", "counter"):
        print(f"{code_size(build / f'{kind}.so') // 1024:8}  KiB in the {kind} enclave")
    edl = COMMENT_OR_STRING.sub("", Path("edl/securekeeper.edl").read_text())
    print(f"{edl.count('public '):8}  ecalls")


if __name__ == "__main__":
    main()
