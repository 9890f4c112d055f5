"""A table that can be shown on a page, or downloaded as CSV or LaTeX."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

LATEX = str.maketrans(
    {letter: "\\" + letter for letter in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}"}
    | {">": r"\textgreater{}", "[": "{[}", "*": "{*}", "\n": " ", "\r": " ", "′": "$'$"}
)


def percent(value: float) -> str:
    return f"{100 * value:.1f}%"


def points(value: float) -> str:
    return f"{100 * value:+.1f}"


def decimals(value: float) -> str:
    return f"{value:.3f}"


def count(value: int) -> str:
    return f"{value:,}"


def tally(value: float) -> str:
    """A count in which undecided verdicts leave halves and quarters."""
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


@dataclass(frozen=True)
class Column:
    header: str
    key: str
    """Dots lead into nested rows. An interval stands beside it, under the same key with _interval."""
    shape: Callable[[Any], str] = str

    def read(self, row: Mapping[str, Any]) -> tuple[Any, Any]:
        *path, last = self.key.split(".")
        for step in path:
            row = row.get(step) or {}
        return row.get(last), row.get("interval" if last == "difference" else f"{last}_interval")


class Cell(NamedTuple):
    text: str
    interval: str
    number: bool


@dataclass
class Table:
    name: str
    columns: Sequence[Column]
    rows: Sequence[Mapping[str, Any]]

    def headers(self) -> list[Cell]:
        return [Cell(column.header, "", column.shape is not str) for column in self.columns]

    def cells(self) -> list[list[Cell]]:
        return [[self._cell(column, row) for column in self.columns] for row in self.rows]

    def csv_rows(self, simulated: bool = False) -> Iterator[list[Any]]:
        """At full precision, with each interval in two columns of its own."""
        ranged = [any(column.read(row)[1] for row in self.rows) for column in self.columns]
        names = [column.key.replace(".", "_") for column in self.columns]
        ends = [["", "_low", "_high"] if has else [""] for has in ranged]
        yield [name + end for name, own in zip(names, ends, strict=True) for end in own] + ["simulated"] * simulated
        for row in self.rows:
            values = [column.read(row) for column in self.columns]
            whole = [
                [value, *(interval or (None, None))][: len(own)]
                for (value, interval), own in zip(values, ends, strict=True)
            ]
            yield [part for parts in whole for part in parts] + ["yes"] * simulated

    def latex(self, simulated: bool = False) -> str:
        def line(cells: Sequence[Cell]) -> str:
            texts = (f"{cell.text} ({cell.interval})" if cell.interval else cell.text for cell in cells)
            return " & ".join(text.translate(LATEX) for text in texts) + r" \\"

        alignment = "".join("r" if cell.number else "l" for cell in self.headers())
        mark = [rf"\multicolumn{{{len(self.columns)}}}{{l}}{{Simulated data}} \\"] * simulated
        body = [
            r"\toprule",
            *mark,
            line(self.headers()),
            r"\midrule",
            *map(line, self.cells()),
            r"\bottomrule",
        ]
        return "\n".join(
            [
                r"% Needs \usepackage{booktabs}",
                rf"\begin{{tabular}}{{{alignment}}}",
                *body,
                r"\end{tabular}",
                "",
            ]
        )

    def _cell(self, column: Column, row: Mapping[str, Any]) -> Cell:
        value, interval = column.read(row)
        ends = " to ".join(column.shape(end).removesuffix("%") for end in interval or ())
        return Cell("–" if value is None else column.shape(value), ends, column.shape is not str)
