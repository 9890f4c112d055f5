from typing import Any

from django.core.management.base import CommandParser

from whowrote import command
from whowrote.articles.models import Pool
from whowrote.articles.splitting import Shares, split_pool
from whowrote.options import build
from whowrote.options.arguments import add_options


class Command(command.Command):
    help = "Divide a pool's stories among the fine-tune, train, validation and test splits."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pool")
        add_options(parser, Shares)

    def handle(self, *, pool: str, **options: Any) -> str:
        return split_pool(Pool.named(pool), build(Shares, options))
