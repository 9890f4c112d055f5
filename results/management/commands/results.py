import atexit
import gc
import json
from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from experiments.models import Study
from results.analysis import Analysis, PoolAnalysis
from results.collector import collector_paused
from results.plans import add_plan_options, plan_for
from results.report.headline import pool_headline, study_headline
from whowrote import command
from whowrote.articles.models import Pool


class Command(command.ExportCommand):
    help = "Show people and detectors side by side, or a pool's detectors alone."

    def add_arguments(self, parser: CommandParser) -> None:
        subject = parser.add_mutually_exclusive_group(required=True)
        subject.add_argument("study", nargs="?")
        subject.add_argument("--pool")
        parser.add_argument("--json", action="store_true", help="Every number, for programs.")
        add_plan_options(parser)

    @collector_paused()
    def handle(self, *, study: str | None, pool: str | None, **options: Any) -> None:
        # Python would search all that scikit-learn has loaded for cycles once more, only to exit.
        atexit.register(gc.freeze)

        analysis: Analysis | PoolAnalysis
        if study:
            found = Study.named(study)
            analysis = Analysis(found, plan_for(found, options), patient=True)
        else:
            analysis = PoolAnalysis(Pool.named(pool or ""))

        if options["json"]:
            self.write([json.dumps(analysis.as_json(), indent=1, allow_nan=False), "\n"])
        else:
            self.write(f"{line}\n" for line in _summary(analysis))


def _summary(analysis: Analysis | PoolAnalysis) -> Iterator[str]:
    """The opening paragraph and the first section."""
    if analysis.evidence.is_simulated:
        yield "These answers are simulated."
    yield study_headline(analysis) if isinstance(analysis, Analysis) else pool_headline(analysis)

    section = next(analysis.sections_quick_first())
    for table in section.tables:
        yield ""
        yield from table.terminal_lines()
    yield ""
    yield from section.notes
