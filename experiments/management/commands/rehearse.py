from typing import Any

from django.core.management.base import CommandParser

from experiments.models import Study
from experiments.survey.rehearsal import start_rehearsal
from whowrote.jobs.terminal import JobCommand


class Command(JobCommand):
    help = "Let simulated participants play a marked copy of a study, named STUDY-rehearsal."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")

    def handle(self, *, study: str, queue: bool, **options: Any) -> None:
        self.carry_out(lambda: start_rehearsal(Study.named(study)), queue=queue)
