import json
from typing import Any

from django.core.management.base import CommandParser

from detectors.models import Run
from results.pairs import answer_pairs
from results.plain import as_json
from whowrote import command
from whowrote.articles.models import Pool
from whowrote.jobs.terminal import progress_bar


class Command(command.ExportCommand):
    help = "Answer PAN's pairs with a saved detector, as JSON Lines. With --truth, the metrics go to stderr."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pool", help="The pool that the detector was run on.")
        parser.add_argument("detector")
        parser.add_argument("file")
        parser.add_argument("--truth")

    def handle(self, *, pool: str, detector: str, file: str, truth: str | None, **options: Any) -> None:
        run = Run.named(Pool.named(pool), detector)
        with progress_bar() as report:
            answers = answer_pairs(run, command.load_file(file), command.load_file(truth) if truth else None, report)
        if answers.remark:
            self.stderr.write(answers.remark, str)
        if answers.metrics:
            self.stderr.write(json.dumps(as_json(answers.metrics)), str)
        self.write(json.dumps(as_json(row)) + "\n" for row in answers.rows)
