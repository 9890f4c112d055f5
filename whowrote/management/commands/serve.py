from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from whowrote import command
from whowrote.server.datafolder import first_password
from whowrote.server.processes import running_site


class Command(command.Command):
    help = "Run the site and its workers until Ctrl-C."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in.")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--no-worker", action="store_true", help="The workers run elsewhere.")

    def handle(self, *, host: str, port: int, no_worker: bool, **options: Any) -> None:
        with running_site(host, port) as site:
            if not no_worker:
                site.start_workers()
            self.stdout.write(f"Admin:     {settings.PUBLIC_URL or site.url}/admin/")
            if password := first_password():
                self.stdout.write(f"Username:  admin\nPassword:  {password}  (shown only once)")
            else:
                self.stdout.write("Password lost? Run: whowrote changepassword USERNAME")
            self.stdout.write(f"Data:      {settings.DATA}\nStop with Ctrl-C.")
            self.stdout.flush()
            site.run_forever()
