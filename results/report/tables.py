"""A table that can be shown on a page or a terminal, or downloaded as CSV or LaTeX."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from results.plain import as_json
from results.statistics.estimates import Interval

LATEX = str.maketrans(
    {letter: "\\" + letter for letter in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}"}
    | {">": r"\textgreater{}", "[": "{[}", "*": "{*}", "\n": " ", "\r": " ", "′": "$'$"}
)


class ExactValue(NamedTuple):
    value: Any
    interval: Interval


class WrittenValue(NamedTuple):
    text: str
    interval: str
    is_number: bool


@dataclass(frozen=True)
class Column:
    header: str
    key: str
    """As in the JSON, so that the CSV has the same names. A dot leads into a nested row."""
    write: Callable[[Any], str] = str

    @property
    def is_number(self) -> bool:
        return self.write is not str

    def read(self, row: Mapping[str, Any]) -> ExactValue:
        *path, last = self.key.split(".")
        for step in path:
            if row[step] is None:
                return ExactValue(None, None)
            row = row[step]
        interval_key = "interval" if last == "difference" else f"{last}_interval"
        return ExactValue(row[last], row.get(interval_key))

    def written(self, row: Mapping[str, Any]) -> WrittenValue:
        value, interval = self.read(row)
        text = "–" if value is None else self.write(value)
        ends = [self.write(end).removesuffix("%") for end in interval or ()]
        return WrittenValue(text, " to ".join(ends), self.is_number)


class ResultTable:
    def __init__(self, name: str, columns: Sequence[Column], rows: Sequence[object]) -> None:
        self.name = name
        self.columns = columns
        self.rows = as_json(rows)

    def headers(self) -> list[WrittenValue]:
        return [WrittenValue(column.header, "", column.is_number) for column in self.columns]

    def cells(self) -> list[list[WrittenValue]]:
        return [[column.written(row) for column in self.columns] for row in self.rows]

    def csv_rows(self, *, simulated: bool) -> Iterator[Sequence[object]]:
        """At full precision, with each interval in two columns of its own."""
        by_name: dict[str, list[object]] = {}
        for column in self.columns:
            name = column.key.replace(".", "_")
            values = [column.read(row) for row in self.rows]
            by_name[name] = [each.value for each in values]
            if any(each.interval for each in values):
                intervals = [each.interval or (None, None) for each in values]
                by_name[f"{name}_low"] = [low for low, _ in intervals]
                by_name[f"{name}_high"] = [high for _, high in intervals]
        if simulated:
            by_name["simulated"] = ["yes" for _ in self.rows]

        yield list(by_name)
        yield from zip(*by_name.values(), strict=True)

    def latex(self, *, simulated: bool) -> str:
        alignment = "".join("r" if column.is_number else "l" for column in self.columns)
        lines = [r"% Needs \usepackage{booktabs}", rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
        if simulated:
            lines.append(rf"\multicolumn{{{len(self.columns)}}}{{l}}{{Simulated data}} \\")
        lines += [_latex_line(self.headers()), r"\midrule"]
        lines += [_latex_line(row) for row in self.cells()]
        lines += [r"\bottomrule", r"\end{tabular}"]
        return "\n".join(lines) + "\n"

    def terminal_lines(self) -> Iterator[str]:
        """With the measures down the side, since there are more of them than a terminal is wide."""
        header_width = max(len(column.header) for column in self.columns)
        widths = [max(len(cell.text) for cell in row) for row in self.cells()]
        for column in self.columns:
            texts = [column.written(row).text.rjust(width) for row, width in zip(self.rows, widths, strict=True)]
            yield "  ".join([column.header.ljust(header_width), *texts])


def _latex_line(cells: Sequence[WrittenValue]) -> str:
    texts = (f"{cell.text} ({cell.interval})" if cell.interval else cell.text for cell in cells)
    return " & ".join(text.translate(LATEX) for text in texts) + r" \\"
