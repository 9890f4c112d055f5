from functools import partial
from typing import Any

from django.core.management.base import CommandParser

from generation import budget, side_effects
from generation.options import GenerationOptions
from generation.planning import Plan
from generation.runs import runs_on, start_generation
from whowrote.articles.models import Pool
from whowrote.endpoints.addresses import trust_if_local
from whowrote.jobs.queue import group_jobs
from whowrote.jobs.terminal import JobCommand
from whowrote.options import build
from whowrote.options.arguments import add_options


class Command(JobCommand):
    help = "Write machine versions of a pool's human articles. Run it again to go on where it stopped."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pool")
        add_options(parser, GenerationOptions)
        parser.add_argument("--try", dest="sample", action="store_true", help="Print a few and store none.")

    def handle(self, *, pool: str, queue: bool, sample: bool, **options: Any) -> None:
        found = Pool.named(pool)
        jobs = []
        for run in runs_on(found, build(GenerationOptions, options)):
            found.refresh_from_db()
            plan = Plan(found, run)
            if not sample:
                self.stdout.write(side_effects.forecast(plan))
            if run.base_url:
                trust_if_local(run.base_url)
                self.stderr.write(f"All of {run.name} takes {budget.forecast(plan, plan.orders())}.", str)
            job = self.carry_out(partial(start_generation, found, run, sample=sample), queue=queue)
            jobs.append(job)
            group_jobs(jobs)
            for shown in job.details.get("samples", []):
                output = shown["said"] or shown["machine"]
                self.stdout.write(f"\nPrompt: {shown['prompt']}\n{shown['fault'] or 'Machine'}: {output}")
