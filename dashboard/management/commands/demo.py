from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.urls import reverse

from dashboard.demo import build_demo, rehearse_demo
from experiments.panels.recruiting import entry_path
from whowrote import command
from whowrote.jobs.models import Job
from whowrote.jobs.queue import enqueue
from whowrote.jobs.terminal import watch
from whowrote.server.datafolder import issue_password
from whowrote.server.processes import running_site


class Command(command.Command):
    help = "Generate articles, run detectors and open a study on this machine, until Ctrl-C."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, port: int, **options: Any) -> None:
        with running_site("127.0.0.1", port) as site:
            site.start_workers()
            self.say("Preparing the demo. The first time, it downloads a 270 MB model and takes a few minutes.")

            def finish(job: Job) -> None:
                enqueue(job)
                self.say(watch(job, site.check))

            study = build_demo(finish)
            if rehearsal := rehearse_demo(study):
                finish(rehearsal)
            self.say(
                f"\nTake the survey:  {site.url}{entry_path(study)}\n"
                f"Admin:            {site.url}/admin/\n"
                f"Your results:     {site.url}{reverse('study-results', args=[study.pk])}\n"
                f"Username:         demo\n"
                f"Password:         {issue_password('demo')}\n"
                f"Data:             {settings.DATA}\n"
                "Stop with Ctrl-C."
            )
            site.run_forever()

    def say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()
