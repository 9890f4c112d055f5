"""Which source a run writes, given the sampling that its endpoint really takes.

No source is named for a temperature that did not apply, and runs that come to the same sampling write one source.
"""

from dataclasses import dataclass, replace
from typing import Any

from django.db.models import QuerySet

from generation.planning import Plan
from generation.sources import choose_source, find_generator, same_settings, temperature_suffix
from whowrote.articles.models import Generator, Pool
from whowrote.endpoints.client import Endpoint
from whowrote.endpoints.dialects import SAMPLING, applied_to, asked_of, describe_departures, effective, unmet
from whowrote.errors import Refusal
from whowrote.jobs.models import Job


@dataclass(frozen=True)
class Destination:
    source: str
    plan: Plan
    """With the settings of that source."""
    note: str = ""
    """What the researcher should know of it."""
    is_taken: bool = False
    """Whether another job is writing it."""


def find_destination(job: Job, plan: Plan, endpoint: Endpoint) -> Destination:
    """Also holds the endpoint to the sampling with which the source began. Needs the pool's lock."""
    settings = plan.settings()
    asked = asked_of(settings)
    source = choose_source(plan.pool, plan.options.name, settings, resumed=job)

    if not _begun(plan, source) and "temperature" in unmet(asked, endpoint.dialect.applied(asked)):
        name = plan.options.name.removesuffix(temperature_suffix(asked["temperature"]))
        if name != plan.options.name:
            source = choose_source(plan.pool, name, settings)

    if generator := _begun(plan, source):
        _keep_to(generator, endpoint)
    applied = endpoint.dialect.applied(asked)
    note = describe_departures(asked, applied)

    if not generator and (twin := _twin(job, plan, applied)):
        source, plan = twin[0], _sampled_like(plan, twin[1])
        note = f"{note} These settings come to the same sampling there as {source}, so they are one source.".strip()
        if generator := _begun(plan, source):
            _keep_to(generator, endpoint)

    others = plan.pool.jobs.unfinished().filter(kind="generate", arguments__source=source).exclude(pk=job.pk)
    return Destination(source, plan, note, others.exists())


def departures_by_source(pool: Pool) -> dict[str, str]:
    """What each source's endpoint did not take, for those where there is something."""
    departures = {
        each.source: describe_departures(asked_of(each.settings), applied_to(each.settings, each.applied))
        for each in _generators_in_use(pool)
    }
    return {source: words for source, words in departures.items() if words}


def _generators_in_use(pool: Pool) -> QuerySet[Generator]:
    return pool.generators.filter(pk__in=pool.articles.values("generator")).order_by("pk")


def _begun(plan: Plan, source: str) -> Generator | None:
    generator = find_generator(plan.pool, source, plan.settings())
    return generator if generator and generator.articles.exists() else None


def _keep_to(generator: Generator, endpoint: Endpoint) -> None:
    asked = asked_of(generator.settings)
    so_far = applied_to(generator.settings, generator.applied)
    endpoint.dialect.keep_to(asked, so_far)

    now = endpoint.dialect.applied(asked)
    if effective(now) != effective(so_far):
        raise Refusal(
            f"{describe_departures(so_far, now)} The articles of {generator} so far were written with it, so the "
            "rest would differ. Generate again under another source name."
        )


def _twin(job: Job, plan: Plan, applied: dict[str, Any]) -> tuple[str, dict[str, Any]] | None:
    """The name and settings of a source that differs from this run only in sampling that did not apply."""
    generators = _generators_in_use(plan.pool)
    sources = [(each.source, each.settings, applied_to(each.settings, each.applied)) for each in generators]
    for other in plan.pool.jobs.unfinished().filter(kind="generate", details__has_key="applied").exclude(pk=job.pk):
        sources.append((other.arguments["source"], other.arguments["settings"], other.details["applied"]))

    own = plan.settings()
    no_sampling = dict.fromkeys(SAMPLING)
    for source, settings, its_applied in sources:
        alike_otherwise = same_settings(settings | no_sampling, own | no_sampling)
        differs_in_sampling_alone = alike_otherwise and not same_settings(settings, own)
        claims_too_much = unmet(asked_of(own), applied) or unmet(asked_of(settings), its_applied)
        if differs_in_sampling_alone and claims_too_much and effective(its_applied) == effective(applied):
            return source, settings
    return None


def _sampled_like(plan: Plan, settings: dict[str, Any]) -> Plan:
    sampling: dict[str, Any] = {name: settings.get(name) for name in SAMPLING}
    sampling["temperature"] = () if settings["temperature"] is None else (settings["temperature"],)
    sampling["reasoning_effort"] = settings.get("reasoning_effort", "")
    return Plan(plan.pool, replace(plan.options, **sampling))
