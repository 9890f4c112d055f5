"""Which source a run writes. A source holds the articles of one generator, and no imported ones."""

from typing import Any

from whowrote.articles.models import Generator, Pool
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.names import unused_name


def choose_source(pool: Pool, name: str, settings: dict[str, Any], resumed: Job | None = None) -> str:
    """The same settings go on with the same source. Other settings get the next free name. Needs the pool's lock."""
    same_settings = [generator.pk for generator in pool.generators.all() if generator.settings == settings]
    holders = set(pool.articles.values_list("source", "generator").distinct())
    holders |= set(pool.snapshots.filter(binding=True).values_list("source", "generator").distinct())
    taken = {source for source, generator in holders if generator not in same_settings}
    begun = {source for source, generator in holders if generator in same_settings}

    # A job that is waiting has written nothing yet, but its title has promised a name.
    for job in pool.jobs.unfinished().filter(kind="generate"):
        if job.arguments["settings"] != settings and job.arguments["source"] not in begun:
            taken.add(job.arguments["source"])

    if resumed and resumed.arguments["source"] not in taken:
        return str(resumed.arguments["source"])
    return unused_name(name, taken)


def find_generator(pool: Pool, source: str, settings: dict[str, Any]) -> Generator | None:
    return next((each for each in pool.generators.filter(source=source) if each.settings == settings), None)


def claim_generator(pool: Pool, source: str, settings: dict[str, Any]) -> Generator:
    """The row that a new article points to. Call it in the transaction that saves the article."""
    pool.lock()
    generator = find_generator(pool, source, settings) or Generator.objects.create(
        pool=pool, source=source, model=settings["model"], settings=settings
    )
    if pool.articles.filter(source=source).exclude(generator=generator).exists():
        raise Refusal(f"Other articles have been given the source {source}. Resume to write under another name.")
    return generator
