#!/usr/bin/env python3
"""Writes the enclaves' constants as Java: protocol_constants.py HEADER_FOLDER OUTPUT_FOLDER.

The C headers are the only place where a frame type, a tag or an error is defined.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

PUBLIC = "org.securekeeper.protocol"
INTERNAL = f"{PUBLIC}.internal"
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


@dataclass(frozen=True)
class Group:
    """The constants of some headers whose names match `names`, whose group is the Java name."""

    java_name: str
    contract: str
    names: str
    is_enum: bool = False
    package: str = INTERNAL


GROUPS = [
    Group("FrameType", "The types of frame that cross into and out of an enclave.",
          r"SK_FRAME_(?!HEADER_SIZE)(\w+)", package=PUBLIC),
    Group("EnclaveKind", "The kinds of enclave, in the order in which messages list them.",
          r"SK_KIND_(\w+)", is_enum=True),
    Group("BundleField", "The tags of a bundle's fields.",
          r"SK_FIELD_(?!END)(\w+)", is_enum=True),
    Group("KeyState", "What an enclave may do with a payload key.",
          r"SK_KEY_(?!SIZE)(\w+)", is_enum=True),
    Group("RightBits", "The bit of each right in a policy's table.", r"SK_RIGHT_(\w+)"),
    Group("MarkBits", "The bit of each mark in a policy's second table.", r"SK_MARK_(\w+)"),
    Group("Condition", "The tags of a policy's conditions.", r"SK_CONDITION_(\w+)"),
    Group("Fact", "The tags of a policy's conditions on a certificate.", r"SK_FACT_(\w+)"),
    Group("MacPurpose", "What a MAC of a verified history is for.", r"SK_FOR_(\w+)"),
    Group("IntentType", "The types of intent.", r"SK_INTENT_(\w+)"),
    Group("RecordKind", "The kinds of record in a ledger's index.", r"SK_RECORD_(\w+)"),
    Group("Effect", "The tags of an entry's effects.", r"SK_EFFECT_(\w+)"),
    Group("Shows", "The bit of each fact that a reply can show.", r"SK_SHOWS_(\w+)"),
    Group("Format", "Sizes, flags and other numbers of the enclaves' formats.",
          r"SK_(FRAME_HEADER_SIZE|BUNDLE_VERSION|MUST_UNDERSTAND|CHALLENGE_NONCE_SIZE|RULE_\w+|"
          r"(?:NAME_KEY|KEY|BLOCK|HASH|SERIAL_MARK)_SIZE|AS_ANCESTOR|DENIED)"),
]  # fmt: skip


def definitions(headers: str) -> dict[str, str]:
    """The text of the value of each enumerator and plain macro. It is empty if none is given."""
    found = dict(re.findall(r"#define (SK_\w+) +(\S.*)", headers))
    for body in re.findall(r"\benum\s*\{(.*?)\}", headers, re.DOTALL):
        for enumerator in body.split(","):
            name, _, value = enumerator.partition("=")
            found[name.strip()] = value
    return found


def constants(group: Group, defined: dict[str, str]) -> dict[str, str]:
    chosen = {}
    for name, value in defined.items():
        if match := re.fullmatch(group.names, name):
            number = re.fullmatch(r"(0|-?[1-9]\d*|0x[0-9a-fA-F]+)U?", value.strip())
            if not number:
                sys.exit(f"{name} needs a plain number as its value, since Java shares it.")
            chosen[match[1]] = number[1]
    if not chosen:
        sys.exit(f"No header defines a constant for {group.java_name}.")
    return chosen


def numbers_class(name: str, values: dict[str, str]) -> str:
    fields = "".join(f"  public static final int {key} = {n};\n" for key, n in values.items())
    return f"public final class {name} {{\n{fields}\n  private {name}() {{}}\n}}\n"


def enum(name: str, values: dict[str, str], member_type: str, member: str) -> str:
    listed = ",\n".join(f"  {key}({value})" for key, value in values.items())
    return f"""public enum {name} {{
{listed};

  private final {member_type} {member};

  {name}({member_type} {member}) {{
    this.{member} = {member};
  }}

  public {member_type} {member}() {{
    return {member};
  }}
}}
"""


def errors(headers: str) -> str:
    texts = dict(re.findall(r'\bX\((\w+),\s*("[^"]*")\)', headers))
    if not texts or len(texts) != len(re.findall(r"\bX\(", headers)):
        sys.exit('Each line of SK_ERRORS must be X(NAME, "text").')
    texts["UNRECOGNIZED"] = '"the enclave is newer than this jar, and has an error that it lacks"'
    return enum("EnclaveError", texts, "String", "text")


def write(output: Path, package: str, name: str, contract: str, body: str) -> None:
    file = output.joinpath(*package.split("."), f"{name}.java")
    notice = f"// Generated from the enclaves' headers by {Path(__file__).name}."
    text = f"{notice}\npackage {package};\n\n/** {contract} */\n{body}"
    if not file.exists() or file.read_text() != text:  # or Maven would compile everything anew
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)


def main() -> None:
    source, output = map(Path, sys.argv[1:])
    headers = COMMENT.sub("", "\n".join(file.read_text() for file in sorted(source.glob("*/*.h"))))
    defined = definitions(headers)
    for group in GROUPS:
        name, values = group.java_name, constants(group, defined)
        body = enum(name, values, "int", "code") if group.is_enum else numbers_class(name, values)
        write(output, group.package, name, group.contract, body)
    write(output, PUBLIC, "EnclaveError", "The errors that an enclave reports.", errors(headers))


if __name__ == "__main__":
    main()
