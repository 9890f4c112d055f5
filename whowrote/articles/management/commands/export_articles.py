from typing import Any

from django.core.management.base import CommandParser

from whowrote import command
from whowrote.articles.exporting import article_rows
from whowrote.articles.models import Pool


class Command(command.ExportCommand):
    help = "Write a pool's articles as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pool")
        parser.add_argument("--all", action="store_true", help="Those that are left out too.")
        parser.add_argument("--originals", action="store_true", help="Every article as it was before the recipe.")

    def handle(self, *, pool: str, **options: Any) -> None:
        self.write_csv(article_rows(Pool.named(pool), left_out_too=options["all"], originals=options["originals"]))
