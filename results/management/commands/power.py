from typing import Any

from django.core.management.base import CommandParser

from experiments.models import Study
from results.planning import start_planning
from results.statistics.power import Assumptions
from whowrote.jobs.terminal import JobCommand
from whowrote.options import build
from whowrote.options.arguments import add_options


class Command(JobCommand):
    help = "Simulate a study's design to find its power, and the size that an effect needs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")
        add_options(parser, Assumptions)

    def handle(self, *, study: str, queue: bool, **options: Any) -> None:
        job = self.carry_out(lambda: start_planning(Study.named(study), build(Assumptions, options)), queue=queue)
        for row in job.details.get("sizes", []):
            self.stdout.write(
                f"{row['articles']:>6,} articles, {row['judgments']:>2} judgments each, {row['participants']:>5,} "
                f"participants: {row['power']:.0%}{'' if row['enough'] else ', which is too little'}"
            )
