"""The file in which a job reports: a tab-separated line for each test, and then "end"."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Result:
    status: str  # passed, failed or skipped
    served: bool  # whether the test reached an enclave
    detail: str = ""
    place: str = ""  # the lines of a JUnit test's class that were running, innermost first

    @property
    def failure(self) -> str:
        return f"{self.detail} at {self.place}" if self.place else self.detail


def append(file: Path, name: str, result: Result) -> None:
    fields = [name, result.status, str(int(result.served)), result.detail, result.place]
    with file.open("a", encoding="utf-8") as out:
        print("\t".join(" ".join(field.split()) for field in fields), file=out)


def end(file: Path) -> None:
    with file.open("a", encoding="utf-8") as out:
        print("end", file=out)


def read(file: Path) -> dict[str, Result] | None:
    """None unless the job ran to its end. Of a test's several lines, a failure wins."""
    lines = file.read_text("utf-8", "replace").split("\n")[:-1] if file.exists() else []
    if lines[-1:] != ["end"]:
        return None
    results: dict[str, Result] = {}
    for line in lines[:-1]:
        name, status, served, detail, place = line.split("\t")
        if name not in results or results[name].status != "failed":
            results[name] = Result(status, served == "1", detail, place)
    return results
