from typing import Any

from django.core.management.base import CommandParser

from detectors.files import import_scores
from whowrote import command
from whowrote.articles.models import Pool
from whowrote.options import build
from whowrote.options.arguments import add_options
from whowrote.tables.reading import Reading


class Command(command.Command):
    help = "Add scores made elsewhere as detectors. The file has the columns article, detector and p_machine."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pool")
        parser.add_argument("file")
        add_options(parser, Reading)

    def handle(self, *, pool: str, file: str, **options: Any) -> str:
        return import_scores(Pool.named(pool), command.load_file(file), build(Reading, options))
