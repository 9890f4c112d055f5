"""Which source a run writes. A source holds the articles of one generator, and no imported ones."""

from typing import Any

from generation.options import GenerationOptions
from whowrote.articles.models import Generator, Pool
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.names import unused_name
from whowrote.options import describe


def temperature_suffix(temperature: float) -> str:
    """Ends the name of each source in a run of several temperatures."""
    return f" t={temperature:g}"


def same_settings(first: dict[str, Any], second: dict[str, Any]) -> bool:
    """A setting that did not exist when one of them was stored had its default."""
    defaults = {known.name: known.default for known in describe(GenerationOptions)}
    return defaults | first == defaults | second


def choose_source(pool: Pool, name: str, settings: dict[str, Any], resumed: Job | None = None) -> str:
    """The same settings go on with the same source. Other settings get the next free name. Needs the pool's lock."""
    alike = [generator.pk for generator in pool.generators.all() if same_settings(generator.settings, settings)]
    holders = set(pool.articles.values_list("source", "generator").distinct())
    holders |= set(pool.snapshots.filter(binding=True).values_list("source", "generator").distinct())
    taken = {source for source, generator in holders if generator not in alike}
    begun = {source for source, generator in holders if generator in alike}

    # A job that is waiting has written nothing yet, but its title has promised a name.
    for job in pool.jobs.unfinished().filter(kind="generate"):
        if not same_settings(job.arguments["settings"], settings) and job.arguments["source"] not in begun:
            taken.add(job.arguments["source"])

    if resumed and resumed.arguments["source"] not in taken:
        return str(resumed.arguments["source"])
    return unused_name(name, taken)


def find_generator(pool: Pool, source: str, settings: dict[str, Any]) -> Generator | None:
    named = pool.generators.filter(source=source)
    return next((each for each in named if same_settings(each.settings, settings)), None)


def claim_generator(pool: Pool, source: str, settings: dict[str, Any], applied: dict[str, Any] | None) -> Generator:
    """The row that a new article points to. Call it in the transaction that saves the article."""
    pool.lock()
    generator = find_generator(pool, source, settings) or Generator.objects.create(
        pool=pool, source=source, model=settings["model"], settings=settings
    )
    if pool.articles.filter(source=source).exclude(generator=generator).exists():
        raise Refusal(f"Other articles have been given the source {source}. Resume to write under another name.")
    if generator.applied != applied:
        generator.applied = applied
        generator.save(update_fields=["applied"])
    return generator
