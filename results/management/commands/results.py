import json
from collections.abc import Sequence
from typing import Any

from django.core.management.base import CommandParser

from experiments.design.value import AnalysisPlan
from experiments.models import Study
from results.analysis import Analysis
from results.display.prose import headline
from results.display.sections import side_by_side
from results.display.tables import Table
from results.leaderboard import pool_results
from whowrote import command
from whowrote.articles.models import Pool
from whowrote.options import build
from whowrote.options.arguments import add_options


class Command(command.ExportCommand):
    help = "Show people and detectors side by side, or a pool's detectors alone."

    def add_arguments(self, parser: CommandParser) -> None:
        subject = parser.add_mutually_exclusive_group(required=True)
        subject.add_argument("study", nargs="?")
        subject.add_argument("--pool")
        parser.add_argument("--json", action="store_true", help="Every number, for programs.")
        add_options(parser, AnalysisPlan)

    def handle(self, *, study: str | None, pool: str | None, **options: Any) -> None:
        if study:
            analysis = Analysis(Study.named(study), build(AnalysisPlan, options), patient=True)
            results = analysis.as_json() if options["json"] else analysis.summary
        else:
            results = pool_results(Pool.named(pool or ""))
        if options["json"]:
            self.write([json.dumps(results, indent=1, allow_nan=False), "\n"])
            return
        section = side_by_side(results)
        mark = ["These answers are simulated."] * bool(results.get("simulated"))
        lines = [*mark, headline(results), "", *_aligned(section.tables[0]), "", *section.notes]
        self.write(f"{line}\n" for line in lines)


def _aligned(table: Table) -> Sequence[str]:
    """With the measures down the side, since there are more of them than a terminal is wide."""
    rows = [[cell.text for cell in column] for column in zip(table.headers(), *table.cells(), strict=True)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
