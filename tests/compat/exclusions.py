"""Reads exclusions.txt: a reason in lines of "#", then the tests that it explains."""

from pathlib import Path


def parse(text: str) -> dict[str, str]:
    reasons: dict[str, str] = {}
    for paragraph in text.split("\n\n"):
        lines = paragraph.strip().splitlines()
        reason = " ".join(line.lstrip("# ") for line in lines if line.startswith("#"))
        for test in (line for line in lines if not line.startswith("#")):
            if not reason:
                raise ValueError(f"exclusions.txt gives no reason for {test}")
            reasons[test] = reason
    return reasons


def read() -> dict[str, str]:
    return parse(Path(__file__).with_name("exclusions.txt").read_text())
