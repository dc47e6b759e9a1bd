"""Just enough of C's syntax to find expressions in formatted code."""

import re
from dataclasses import dataclass
from pathlib import Path

NOT_CODE = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|^#(?:\\\n|[^\n])*""",
    re.DOTALL | re.MULTILINE,
)
# The formatter starts only declarations in the first column.
DECLARATION = re.compile(r"^(?P<type>\w[\w *]*?[ *])(?P<name>\w+)\(", re.MULTILINE)


@dataclass(frozen=True)
class Span:
    start: int
    end: int

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: list[str]
    start: int


class Source:
    """One file. `code` is its text with comments, literals and directives filled over."""

    def __init__(self, path: str, text: str | None = None) -> None:
        self.path = path
        self.text = Path(path).read_text() if text is None else text
        self.code = NOT_CODE.sub(
            lambda m: ('"' if m[0][0] in "\"'" else " ") * len(m[0]), self.text
        )
        self.functions = [
            Function(
                m["name"],
                m["type"].removeprefix("static ").strip(),
                [self.quote(parameter) for parameter in self.arguments(m.start("name"))],
                m.start("name"),
            )
            for m in DECLARATION.finditer(self.code)
        ]

    def quote(self, span: Span) -> str:
        return " ".join(self.text[span.start : span.end].split())

    def line(self, at: int) -> int:
        return self.text.count("\n", 0, at) + 1

    def function_at(self, at: int) -> str:
        return next((f.name for f in reversed(self.functions) if f.start <= at), "")

    def trim(self, start: int, end: int) -> Span:
        code = self.code[start:end]
        return Span(end - len(code.lstrip()), start + len(code.rstrip()))

    def through_bracket(self, start: int) -> Span:
        """From `start` to where the next bracket closes: a whole call, for one."""
        depth = 0
        for at in range(start, len(self.code)):
            depth += (self.code[at] in "([{") - (self.code[at] in ")]}")
            if depth == 0 and self.code[at] in ")]}":
                return Span(start, at + 1)
        raise ValueError(f"{self.path}:{self.line(start)}: a bracket does not close")

    def split(self, span: Span, operator: str) -> list[Span]:
        """At each `operator` that is in no bracket."""
        parts = []
        start, depth = span.start, 0
        for at in range(span.start, span.end):
            depth += (self.code[at] in "([{") - (self.code[at] in ")]}")
            if depth == 0 and self.code.startswith(operator, at):
                parts.append(self.trim(start, at))
                start = at + len(operator)
        return [*parts, self.trim(start, span.end)]

    def arguments(self, call: int) -> list[Span]:
        inside = Span(self.code.index("(", call) + 1, self.through_bracket(call).end - 1)
        return self.split(inside, ",")

    def has_alternatives(self, span: Span) -> bool:
        return len(self.split(span, "||")) > 1 or len(self.split(span, "?")) > 1

    def conjuncts(self, span: Span) -> list[Span]:
        """The parts of a condition that must all hold."""
        return [span] if self.has_alternatives(span) else self.split(span, "&&")

    def disjuncts(self, span: Span) -> list[Span]:
        """The parts of a condition of which one must hold."""
        return [span] if len(self.split(span, "?")) > 1 else self.split(span, "||")

    def condition_before(self, question_mark: int) -> Span:
        depth = 0
        for at in range(question_mark - 1, 0, -1):
            depth += (self.code[at] in ")]}") - (self.code[at] in "([{")
            ends = self.code[at] in ",?:;" or self.code.endswith((" = ", "return "), 0, at + 1)
            if depth < 0 or (depth == 0 and ends):
                return self.trim(at + 1, question_mark)
        raise ValueError(f"{self.path}:{self.line(question_mark)}: a condition does not begin")
