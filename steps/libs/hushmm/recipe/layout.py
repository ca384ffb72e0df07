"""Tables of text cells, as plain text, Markdown, CSV or LaTeX."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

FORMATS = ("text", "markdown", "csv", "latex")
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[Sequence[str]]  # the first is the header
    labels: int = 1  # leading columns that hold names rather than numbers
    plotted: bool = False

    def render(self, style: str = "text") -> str:
        if style == "csv":
            buffer = io.StringIO()
            # A spreadsheet would run a cell that starts like a formula.
            safe = [[re.sub(r"^(?=[=@]|[-+](?![\d.]*$))", "'", cell) for cell in row] for row in self.rows]
            csv.writer(buffer, lineterminator="\n").writerows(safe)
            return buffer.getvalue()
        return "\n".join({"text": self._text, "markdown": self._markdown, "latex": self._latex}[style]()) + "\n"

    def _text(self) -> list[str]:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        pads = [str.ljust if index < self.labels else str.rjust for index in range(len(widths))]
        lines = ("  ".join(pad(cell, w) for pad, cell, w in zip(pads, row, widths, strict=True)) for row in self.rows)
        return [self.title, *(line.rstrip() for line in lines)]

    def _markdown(self) -> list[str]:
        def escape(text: str) -> str:
            return re.sub(r"[\\`*|<>&\[\]]|(?<!\w)_|_(?!\w)", r"\\\g<0>", text)

        header, *body = ("| " + " | ".join(map(escape, row)) + " |" for row in self.rows)
        rule = "|" + "---|" * self.labels + "--:|" * (len(self.rows[0]) - self.labels)
        return [escape(self.title), "", header, rule, *body]

    def _latex(self) -> list[str]:
        def escape(text: str) -> str:
            return re.sub(r"[\\~^#$%&_{}]", lambda match: _LATEX.get(match[0], "\\" + match[0]), text)

        header, *body = (" & ".join(map(escape, row)) + r" \\" for row in self.rows)
        columns = "l" * self.labels + "r" * (len(self.rows[0]) - self.labels)
        return [f"% {self.title}", rf"\begin{{tabular}}{{{columns}}}", header, r"\hline", *body, r"\end{tabular}"]
