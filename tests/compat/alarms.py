"""Finds in a job's logs where a ledger has halted or a lie was counted. Metrics do not last."""

import re
from pathlib import Path

# A halt, a rollback or a fork; a lie that an entry enclave has caught; a rolled-back witness.
ALARM = re.compile(
    r"serves no client, because .*|the host sent a reply .*|This witness once had .*"
)


def find(folder: Path) -> list[str]:
    logs = [folder / "log", *sorted(folder.glob("*.log"))]
    return [
        f"{log}: {alarm}"
        for log in logs
        for alarm in ALARM.findall(log.read_text("utf-8", "replace"))
    ]
