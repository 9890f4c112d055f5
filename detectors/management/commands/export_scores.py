from typing import Any

from django.core.management.base import CommandParser

from detectors.files import score_rows
from whowrote import command
from whowrote.articles.models import Pool


class Command(command.ExportCommand):
    help = "Write every detector's scores on a pool as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pool")

    def handle(self, *, pool: str, **options: Any) -> None:
        self.write_csv(score_rows(Pool.named(pool)))
