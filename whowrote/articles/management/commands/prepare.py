from typing import Any

from django.core.management.base import CommandParser

from whowrote.articles.models import Pool
from whowrote.articles.preparing import start_preparation
from whowrote.articles.text.recipe import RecipeOptions
from whowrote.jobs.terminal import JobCommand
from whowrote.options.arguments import add_options


class Command(JobCommand):
    help = "Apply one recipe to all of a pool's articles. The originals are kept."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pool")
        add_options(parser, RecipeOptions)

    def handle(self, *, pool: str, queue: bool, **options: Any) -> None:
        found = Pool.named(pool)
        self.carry_out(lambda: start_preparation(found, found.changed_recipe(options)), queue=queue)
