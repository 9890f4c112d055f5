from typing import Any

from django.core.management.base import CommandParser

from whowrote import command
from whowrote.articles.cells import LIST_READINGS
from whowrote.articles.files import import_articles
from whowrote.articles.layouts import Layout, Sheet
from whowrote.articles.text.kinds import DEFAULT_KIND, KINDS
from whowrote.articles.text.recipe import SPLITS
from whowrote.options.arguments import add_options
from whowrote.tables.reading import Reading


class Command(command.Command):
    help = "Read articles into a pool from CSV, TSV, Excel, JSON, Parquet or text files, or a folder or zip of them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pool")
        parser.add_argument("file", nargs="+", help="One or several files, folders or zip archives.")
        parser.add_argument("--language", default="", help="Of a new pool. Default: en.")
        parser.add_argument("--kind", choices=list(KINDS), default="", help=f"Of a new pool. Default: {DEFAULT_KIND}.")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="OURS=THEIRS",
            help="Which of the file's columns to use, as in body=text. Leave THEIRS empty for none.",
        )
        parser.add_argument(
            "--source",
            action="append",
            default=[],
            metavar="[VALUE=]SOURCE",
            help="What a label means, as in 1=human. A source alone is that of every row.",
        )
        parser.add_argument(
            "--generator-column",
            action="append",
            default=[],
            metavar="THEIRS[=GENERATOR]",
            help="A column of one generator's texts, beside the column of human texts. Give = alone for none.",
        )
        parser.add_argument(
            "--ignore-column", action="append", default=[], metavar="THEIRS", help="A column to leave out."
        )
        parser.add_argument("--lists", choices=LIST_READINGS, default="", help="What a list in a cell holds.")
        parser.add_argument("--split", choices=SPLITS, default="", help="The split of every row.")
        parser.add_argument("--paired-rows", action="store_true", help="Each two rows are one story.")
        parser.add_argument("--truth", help="PAN's truth file.")
        add_options(parser, Reading)

    def handle(self, *, pool: str, file: list[str], truth: str | None, **options: Any) -> str:
        layout = Layout.from_arguments(options)
        sheet = Sheet(command.load_files(file), layout, command.load_file(truth) if truth else None)
        return import_articles(pool, sheet, options["language"], options["kind"])
