"""A table of text and numbers, and its Markdown, CSV and LaTeX forms. In each, text stays text."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

LATEX_ESCAPES = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{char: f"{{{char}}}" for char in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\n": " ",
    "\r": " ",
}


@dataclass
class Number:
    """A value and perhaps its standard deviation. A `gain` shows its sign, and is marked if negative."""

    value: float
    spread: float | None = None
    digits: int = 1
    gain: bool = False
    best: bool = False

    @classmethod
    def of(cls, values: Sequence[float], gain: bool = False) -> "Number | None":
        return cls(fmean(values), stdev(values) if len(values) > 1 else None, gain=gain) if values else None

    @property
    def negative(self) -> bool:
        return self.gain and round(self.value, self.digits) < 0

    @property
    def mean(self) -> str:
        return f"{self.value:{'+' if self.gain else ''}z.{self.digits}f}"

    @property
    def deviation(self) -> str:
        return "" if self.spread is None else f"{self.spread:.{self.digits}f}"


Cell = str | Number | None


@dataclass
class Table:
    name: str
    title: str
    note: str
    header: list[str]
    rows: list[list[Cell]]

    @property
    def _lines(self) -> list[Sequence[Cell]]:
        return [self.header, *self.rows]

    def markdown(self) -> str:
        def show(cell: Cell) -> str:
            if not isinstance(cell, Number):
                return "-" if cell is None else markdown_text(cell)
            mean = f"**{cell.mean}**" if cell.best else cell.mean
            return mean + (cell.deviation and f" ± {cell.deviation}") + " ▼" * cell.negative

        header, *rows = ("| " + " | ".join(map(show, row)) + " |\n" for row in self._lines)
        return "".join([header, "|---|" + "--:|" * (len(self.header) - 1) + "\n", *rows])

    def latex(self) -> str:
        """A tabular for the booktabs package."""

        def show(cell: Cell) -> str:
            if not isinstance(cell, Number):
                return "--" if cell is None else cell.translate(str.maketrans(LATEX_ESCAPES))
            mean = rf"\mathbf{{{cell.mean}}}" if cell.best else cell.mean
            spread = cell.deviation and rf"_{{\pm {cell.deviation}}}"
            return "$" + mean + spread + r"\downarrow" * cell.negative + "$"

        header, *rows = (" & ".join(map(show, row)) + r" \\" for row in self._lines)
        begin = rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}"
        return "\n".join([begin, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""])

    def csv(self) -> str:
        """A column with standard deviations becomes two, so that a spreadsheet gets plain numbers."""

        def show(cell: Cell, doubled: bool) -> list[str]:
            if isinstance(cell, Number):
                return [f"{cell.value:z.4f}", "" if cell.spread is None else f"{cell.spread:.4f}"][: 1 + doubled]
            return [re.sub(r"^(?=\s*[=+\-@]|[\t\r])", "'", cell or ""), ""][: 1 + doubled]

        columns = zip(*self.rows, strict=True)
        doubled = [any(isinstance(cell, Number) and cell.deviation for cell in column) for column in columns]
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        titles = [[title, f"{title} std"][: 1 + two] for title, two in zip(self.header, doubled, strict=True)]
        writer.writerow(show(title, False)[0] for group in titles for title in group)
        for row in self.rows:
            writer.writerow(part for cell, two in zip(row, doubled, strict=True) for part in show(cell, two))
        return text.getvalue()


def markdown_text(text: str) -> str:
    # An underscore inside a word is no markup.
    return re.sub(r"[\\`*\[\]<>|&~$#!]|\b_|_\b", lambda match: "\\" + match[0], " ".join(text.split()))
