#!/usr/bin/env python3
"""What sgx_edger8r does, for the VIRTUAL platform: virtual_edger.py EDL FOLDER.

The edge code copies buffers in and out as Intel's does. Only the part of EDL that SecureKeeper
allows itself is understood, so an ocall or a user_check pointer stops the build.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

PARAMETER = re.compile(r"(?:\[(in|out)(?:, size=(\w+))?\] )?((?:const )?\w+ (\*?))(\w+)")
HEAD = "/* Generated from the EDL. */\n#pragma once\n#include <stddef.h>\n#include <stdint.h>\n"


@dataclass(frozen=True)
class Parameter:
    declaration: str
    name: str
    direction: str | None
    size: str


@dataclass(frozen=True)
class Ecall:
    name: str
    parameters: list[Parameter]

    @property
    def declarations(self) -> str:
        return ", ".join(p.declaration for p in self.parameters)


def parse_parameter(text: str) -> Parameter:
    found = PARAMETER.fullmatch(text.strip())
    if not found or bool(found[1]) != bool(found[4]):
        sys.exit(f"EDL: a parameter must be a value, [in] or [out]: {text}")
    return Parameter(found[3] + found[5], found[5], found[1], found[2] or f"sizeof *{found[5]}")


def parse(edl: str) -> list[Ecall]:
    text = " ".join(re.sub(r"/\*.*?\*/", "", edl, flags=re.DOTALL).split())
    body = re.fullmatch(r"enclave \{ trusted \{ ([^{}]*); \}; \};", text)
    if not body:
        sys.exit("EDL: there must be one trusted block and nothing else")
    ecalls = []
    for declaration in body[1].split(";"):
        found = re.fullmatch(r"public int (\w+)\((.*)\)", declaration.strip())
        if not found:
            sys.exit(f"EDL: an ecall must be public and return int: {declaration}")
        parameters = re.split(r",(?![^[]*\])", found[2])
        ecalls.append(Ecall(found[1], [parse_parameter(p) for p in parameters]))
    return ecalls


def bridge(ecall: Ecall) -> str:
    """The trusted side. Like Intel's, it passes a null or empty buffer on as null, and it turns a
    second caller away, as an enclave with one thread slot does. The heap has no other lock."""
    before, after = [], []
    for p in ecall.parameters:
        if not p.direction:
            continue
        copy = f"{p.name}_copy"
        allocate = f"malloc({p.size})" if p.direction == "in" else f"calloc(1, {p.size})"
        before.append(f"  void *{copy} = {p.name} && {p.size} != 0 ? {allocate} : NULL;")
        before.append(f"  failed |= {p.name} && {p.size} != 0 && !{copy};")
        if p.direction == "in":
            before.append(f"  if ({copy}) memcpy({copy}, {p.name}, {p.size});")
        else:
            after.append(f"  if ({copy} && !failed) memcpy({p.name}, {copy}, {p.size});")
        after.append(f"  free({copy});")
    arguments = ", ".join(p.name + ("_copy" if p.direction else "") for p in ecall.parameters)
    return "\n".join(
        [
            f"static int bridge_{ecall.name}(int *result, {ecall.declarations}) {{",
            "  if (__atomic_test_and_set(&occupied, __ATOMIC_ACQUIRE)) return 1;",
            "  int failed = 0;",
            *before,
            f"  if (!failed) *result = {ecall.name}({arguments});",
            *after,
            "  __atomic_clear(&occupied, __ATOMIC_RELEASE);",
            "  return failed;\n}\n",
        ]
    )


def proxy(ecall: Ecall) -> str:
    """The host's side. An enclave's id is the address of its table of ecalls."""
    arguments = ", ".join(p.name for p in ecall.parameters)
    return (
        f"static inline int {ecall.name}(uint64_t id, int *result, {ecall.declarations}) {{\n"
        f"  return (*(const struct sk_virtual_ecalls **)id)->{ecall.name}(result, {arguments});\n"
        "}\n"
    )


def main() -> None:
    edl, folder = Path(sys.argv[1]), Path(sys.argv[2])
    ecalls = parse(edl.read_text())
    members = "".join(f"  int (*{e.name})(int *result, {e.declarations});\n" for e in ecalls)
    table = f"struct sk_virtual_ecalls {{\n{members}}};\n"
    bridges = ", ".join(f"bridge_{e.name}" for e in ecalls)
    files = {
        "_t.h": HEAD + "".join(f"int {e.name}({e.declarations});\n" for e in ecalls),
        "_t.c": f'#include <stdlib.h>\n#include <string.h>\n#include "{edl.stem}_t.h"\n{table}'
        + "static _Bool occupied;\n"
        + "".join(bridge(e) for e in ecalls)
        + f"const struct sk_virtual_ecalls sk_virtual_ecalls = {{{bridges}}};\n",
        "_u.h": HEAD + table + "".join(proxy(e) for e in ecalls),
        "_u.c": f'#include "{edl.stem}_u.h"\n',
    }
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, text in files.items():
        (folder / (edl.stem + suffix)).write_text(text)


if __name__ == "__main__":
    main()
