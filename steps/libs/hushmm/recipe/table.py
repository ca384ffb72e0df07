"""Tables of text cells, as plain text, Markdown, CSV or LaTeX."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

FORMATS = ("text", "markdown", "csv", "latex")
_MARKDOWN_SIGNS = re.compile(r"[\\`*|<>&\[\]]|(?<!\w)_|_(?!\w)")
_FORMULA_START = re.compile(r"^(?=[=@]|[-+](?![\d.]*$))")  # a spreadsheet would run such a cell


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[Sequence[str]]  # the first is the header
    labels: int = 1  # leading columns that hold names rather than numbers
    plotted: bool = False
    leads: Mapping[tuple[int, int], float] = field(default_factory=dict)  # by row and column, a best system's p-value

    def _tabulated(self, rows: Sequence[Sequence[str]], style: str) -> str:
        from tabulate import tabulate

        sides = ["left" if column < self.labels else "right" for column in range(len(rows[0]))]
        return tabulate(rows[1:], rows[0], style, colalign=sides if rows[1:] else None, disable_numparse=True)

    def render(self, style: str = "text") -> str:
        if style == "csv":
            buffer = io.StringIO()
            safe = [[_FORMULA_START.sub("'", cell) for cell in row] for row in self.rows]
            csv.writer(buffer, lineterminator="\n").writerows(safe)
            return buffer.getvalue()
        if style == "markdown":
            (title,), *rows = (
                [_MARKDOWN_SIGNS.sub(r"\\\g<0>", cell) for cell in row] for row in ([self.title], *self.rows)
            )
            return f"{title}\n\n{self._tabulated(rows, 'pipe')}\n"
        if style == "latex":
            return f"% {self.title}\n{self._tabulated(self.rows, 'latex')}\n"
        return f"{self.title}\n{self._tabulated(self.rows, 'plain')}\n"
