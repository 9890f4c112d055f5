from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import transaction

from experiments.design.files import read_design_file
from experiments.design.value import SETTINGS
from experiments.design.versions import plan
from experiments.panels.recruiting import entry_path
from experiments.studies import create_study, new_design, open_study
from whowrote import command
from whowrote.articles.models import Pool
from whowrote.options.arguments import add_option

OTHER_FLAGS = {"article_count": "--articles", "generators": "--generator"}


class Command(command.Command):
    help = "Create a study. What you do not set is the Danish paper's design, in the pool's language."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--pool", required=True)
        parser.add_argument("--design", metavar="FILE", help="As export_design writes it. Other options win over it.")
        for setting in SETTINGS:
            add_option(parser, setting, OTHER_FLAGS.get(setting.name, ""))
        parser.add_argument("--open", action="store_true", help="Freeze the design and let people in.")
        parser.add_argument("--overrule", default="", metavar="REASON", help="Open in spite of a giveaway.")

    @transaction.atomic
    def handle(self, *, study: str, pool: str, design: str | None, overrule: str, **options: Any) -> str:
        found = Pool.named(pool)
        from_file = read_design_file(command.load_file(design)) if design else {}
        given = {each.name: options[each.name] for each in SETTINGS if options[each.name] is not None}
        created = create_study(study, found, new_design(found, from_file, **given))

        selection = plan(created)
        people = selection.quota.people * len(created.design.conditions)
        arithmetic = f"It takes {len(selection.texts()):,} articles and needs {people:,} participants."
        if not options["open"]:
            return f"{created} is a draft. {arithmetic}"
        open_study(created, overrule)
        return (
            f"{created} is open at {settings.PUBLIC_URL}{entry_path(created)}. {arithmetic} Design hash: "
            f"{created.design_hash}"
        )
