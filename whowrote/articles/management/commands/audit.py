import json
from typing import Any

from django.core.management.base import CommandParser

from whowrote.articles.auditing import audit_pool, start_fixes
from whowrote.articles.models import Pool
from whowrote.jobs.terminal import JobCommand


class Command(JobCommand):
    help = "Look for giveaways of form in a pool."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pool")
        output = parser.add_mutually_exclusive_group()
        output.add_argument("--json", action="store_true")
        output.add_argument("--fix", action="store_true", help="Change the recipe so that the findings go.")

    def handle(self, *, pool: str, queue: bool, **options: Any) -> None:
        found = Pool.named(pool)
        audit = audit_pool(found)
        if options["json"]:
            self.stdout.write(json.dumps(audit.as_json(), indent=1))
            return
        lines = [
            *map(str, audit.findings),
            *(f"{leak.name}: {len(leak.texts)} articles" for leak in audit.leaks),
        ]
        clean = "No giveaways found." if audit.style else "Nothing to compare: the pool needs both classes."
        self.stdout.write("\n".join(lines) or clean)
        if options["fix"] and lines:
            self.carry_out(lambda: start_fixes(found, list(audit.fixes().values())), queue=queue)
