import json
from typing import Any

from django.core.management.base import CommandParser

from whowrote.articles.auditing import audit_pool
from whowrote.articles.fixing import EVERYTHING, FIX_NAMES, fixes_in_force, forecast, start_fixing, start_undoing
from whowrote.articles.models import Pool
from whowrote.jobs.terminal import JobCommand


class Command(JobCommand):
    help = "Look for giveaways of form in a pool."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pool")
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--json", action="store_true")
        action.add_argument("--try", dest="trying", action="store_true", help="Say what --fix would change.")
        action.add_argument("--fix", action="store_true", help="Remove what is found, from both classes alike.")
        action.add_argument("--undo", action="store_true", help="Take the fixes back.")
        parser.add_argument(
            "--only", action="append", choices=FIX_NAMES, metavar="FIX", help="Try, apply or undo only this fix."
        )

    def handle(self, *, pool: str, queue: bool, only: list[str] | None, **options: Any) -> None:
        found, names = Pool.named(pool), only or [EVERYTHING]
        if options["undo"]:
            self.carry_out(lambda: start_undoing(found, names), queue=queue)
            return
        audit = audit_pool(found)
        if options["json"]:
            self.stdout.write(json.dumps(audit.as_json(), indent=1))
            return

        clean = "No giveaways found." if audit.has_both_classes else "Nothing to compare: the pool needs both classes."
        self.stdout.write("\n".join(audit.lines()) or clean)
        for confound in audit.confounds:
            self.stdout.write(f"Warning: {confound}.")
        if in_force := fixes_in_force(found):
            self.stdout.write(f"Fixes in force: {', '.join(in_force)}.")
        if not (options["trying"] or options["fix"]) or not (audit.fixes or only):
            return
        expected = forecast(found, names)
        self.stdout.write("\n".join(["", *expected.lines()]))
        if options["fix"] and expected.fixes:
            self.carry_out(lambda: start_fixing(found, names), queue=queue)
