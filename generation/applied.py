"""Which source a run writes, given the sampling that its endpoint really takes.

No source is named for a temperature that did not apply, and runs that come to the same sampling write one source.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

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
    is_merged: bool = False
    """Whether that source has other settings than the run, which come to the same."""
    is_taken: bool = False
    """Whether another job is writing it."""


class _Source(NamedTuple):
    source: str
    settings: dict[str, Any]
    applied: dict[str, Any]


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

    twin = None if generator else _twin(job, plan, endpoint.dialect.applied(asked))
    if twin:
        source, plan = twin.source, _sampled_like(plan, twin.settings)
        if generator := _begun(plan, source):
            _keep_to(generator, endpoint)

    others = plan.pool.jobs.unfinished().filter(kind="generate", arguments__source=source).exclude(pk=job.pk)
    return Destination(source, plan, is_merged=twin is not None, is_taken=others.exists())


def describe_applied(plan: Plan, endpoint: Endpoint | None, destination: Destination | None = None) -> str:
    """What became of the settings that the researcher gave, as far as the endpoint has shown."""
    if endpoint is None:
        return ""
    asked = asked_of(plan.settings())
    words = describe_departures(asked, endpoint.dialect.applied(asked))
    if destination and destination.is_merged:
        words += f" These settings come to the same sampling there as {destination.source}, so they are one source."
    return words.strip()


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


def _twin(job: Job, plan: Plan, applied: dict[str, Any]) -> _Source | None:
    """A source, begun or being begun, that differs from this run only in sampling that did not apply."""
    sources = [
        _Source(each.source, each.settings, applied_to(each.settings, each.applied))
        for each in _generators_in_use(plan.pool)
    ]
    for each in plan.pool.jobs.unfinished().filter(kind="generate", details__has_key="applied").exclude(pk=job.pk):
        sources.append(_Source(each.arguments["source"], each.arguments["settings"], each.details["applied"]))

    own = plan.settings()
    no_sampling = dict.fromkeys(SAMPLING)
    for other in sources:
        if same_settings(other.settings, own) or not same_settings(other.settings | no_sampling, own | no_sampling):
            continue
        claims_too_much = unmet(asked_of(own), applied) or unmet(asked_of(other.settings), other.applied)
        if claims_too_much and effective(other.applied) == effective(applied):
            return other
    return None


def _sampled_like(plan: Plan, settings: dict[str, Any]) -> Plan:
    sampling: dict[str, Any] = {name: settings.get(name) for name in SAMPLING}
    sampling["temperature"] = () if settings["temperature"] is None else (settings["temperature"],)
    sampling["reasoning_effort"] = settings.get("reasoning_effort", "")
    return Plan(plan.pool, replace(plan.options, **sampling))
