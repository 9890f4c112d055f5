from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import transaction

from experiments.design.frozen import plan
from experiments.panels.recruiting import entry_path
from experiments.studies import create_study, open_study
from whowrote import command
from whowrote.articles.models import Pool

SETTINGS = (
    "trials",
    "judgments",
    "machine_share",
    "article_count",
    "generators",
    "trial_type",
    "language",
    "seed",
)


class Command(command.Command):
    help = "Create a study with the Danish paper's design. The admin has every further setting."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--pool", required=True)
        parser.add_argument("--trials", type=int, help="Per person. Default: 16.")
        parser.add_argument("--judgments", type=int, help="At least, per article. Default: 20.")
        parser.add_argument("--machine-share", type=int, help="In percent. Default: 50.")
        parser.add_argument("--articles", type=int, dest="article_count", help="Default: as many as possible.")
        parser.add_argument("--generator", action="append", dest="generators", help="Default: all.")
        parser.add_argument("--trial-type", choices=["single", "pair"])
        parser.add_argument("--language", choices=dict(settings.LANGUAGES), help="Of the pages. Default: the pool's.")
        parser.add_argument("--seed", type=int)
        parser.add_argument("--open", action="store_true", help="Freeze the design and let people in.")
        parser.add_argument("--overrule", default="", metavar="REASON", help="Open in spite of a giveaway.")

    @transaction.atomic
    def handle(self, *, study: str, pool: str, overrule: str, **options: Any) -> str:
        given = {name: options[name] for name in SETTINGS if options[name] is not None}
        created = create_study(study, Pool.named(pool), **given)
        selection = plan(created)
        arithmetic = f"It takes {len(selection.texts()):,} articles and needs {selection.quota.people:,} participants."
        if not options["open"]:
            return f"{created} is a draft. {arithmetic}"
        open_study(created, overrule)
        return (
            f"{created} is open at {settings.PUBLIC_URL}{entry_path(created)}. {arithmetic} Design hash: "
            f"{created.design_hash}"
        )
