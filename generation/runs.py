"""Writing machine versions of a pool's human articles."""

import contextlib
import dataclasses
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import TextField, Value
from django.db.models.functions import Concat

from generation import budget, side_effects, summary
from generation.applied import Destination, describe_applied, find_destination
from generation.options import GenerationOptions
from generation.planning import Order, Plan
from generation.saved_prompts import by_prompt
from generation.sources import choose_source, claim_generator, find_generator, temperature_suffix
from generation.writing import SamplingChanged, Writer
from whowrote.articles.layouts import source_name
from whowrote.articles.models import NAME_LENGTH, Article, ArticleQuerySet, Pool
from whowrote.articles.preparing import describe_pool, prepare_pool
from whowrote.articles.text.recipe import HUMAN, TO_BE_WRITTEN_AGAIN, LeftOut
from whowrote.endpoints.client import Endpoint
from whowrote.endpoints.dialects import asked_of
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress
from whowrote.jobs.sharing import share_out
from whowrote.options import build

SAMPLES = 3
ESTIMATED_ANEW_AFTER = (0, 10)
"""So many articles, which show how much the model reasons."""


def runs_on(pool: Pool, options: GenerationOptions) -> list[GenerationOptions]:
    """One per saved prompt, model and temperature."""
    return [run for name, each in by_prompt(pool, options).items() for run in single_runs(each, name)]


def single_runs(options: GenerationOptions, prompt_name: str = "") -> Iterator[GenerationOptions]:
    """One per model and temperature, each with the name of its source."""
    for model, temperature in itertools.product(options.model, options.temperature or [None]):
        name = model.replace("\\", "/").rstrip("/").rpartition("/")[2]
        if options.name:
            name = f"{options.name} {name}" if len(options.model) > 1 else options.name
        name = f"{name} {prompt_name}".strip()
        if temperature is not None and len(options.temperature) > 1:
            name += temperature_suffix(temperature)

        if source_name(name) == HUMAN or not 0 < len(name) < NAME_LENGTH - 10:
            raise Refusal(f"Machine articles cannot have the source “{name}”. Give another source name.")
        yield replace(options, model=(model,), temperature=() if temperature is None else (temperature,), name=name)


@transaction.atomic
def start_generation(pool: Pool, options: GenerationOptions, *, sample: bool = False) -> Job:
    """For one of `single_runs`. A sample writes a few articles to look at and stores none."""
    pool.lock()
    plan = Plan(pool, options)
    source = choose_source(pool, options.name, plan.settings())
    if not sample and pool.jobs.unfinished().filter(kind="generate", arguments__source=source).exists():
        raise Refusal(f"{source} is already being generated. See Jobs.")

    return create_job(
        "generate",
        f"{'Try' if sample else 'Generate'} {source} on {pool}",
        pool,
        needs_model=not options.base_url,
        options=dataclasses.asdict(options),
        settings=plan.settings(),
        source="" if sample else source,
    )


def run_generation(progress: Progress, options: dict[str, Any], settings: dict[str, Any], source: str) -> str:
    plan = _plan(progress.job.pool, options, settings)
    endpoint = _endpoint(plan.options)
    while True:
        # A rejected request costs nothing, and the endpoint remembers what it has learnt from it.
        with contextlib.suppress(SamplingChanged):
            return _generate(progress, plan, endpoint) if source else _try_a_few(progress, plan, endpoint)


def _endpoint(options: GenerationOptions) -> Endpoint | None:
    if not options.base_url:
        return None
    endpoint = Endpoint(options.base_url, options.model[0], options.concurrency, options.timeout)
    endpoint.read_listing()
    return endpoint


def _generate(progress: Progress, as_asked: Plan, endpoint: Endpoint | None) -> str:
    destination = _confirm_source(progress, as_asked, endpoint)
    plan, source = destination.plan, destination.source
    if destination.is_taken:
        note = describe_applied(as_asked, endpoint, destination)
        return f"{note} Another job is writing {source}, so this one has spent nothing.".strip()

    # Those that failed before go last, where they keep no other waiting.
    failed = set(_written(plan, source).filter(left_out=LeftOut.FAILED).values_list("story", flat=True))
    orders = sorted(plan.orders(source), key=lambda order: order.human.story in failed)
    if endpoint:
        progress.show(estimate=budget.estimate(plan, orders), note=describe_applied(as_asked, endpoint, destination))

    try:
        stories = [order.human.story for order in orders]
        if endpoint or not share_out(progress, "generate-part", stories, **progress.job.arguments):
            _write_and_save(Writer(progress, plan, source, endpoint), orders)
        progress.show(failures=summary.list_failures(_written(plan, source))[: summary.MOST_LISTED])
        _require_something_usable(plan, source, len(orders))
    except Refusal as refusal:
        raise Refusal(" ".join([str(refusal), *_settle(progress, plan, source)])) from refusal
    except BaseException:
        _settle(progress, plan, source)
        raise

    changes = _settle(progress, plan, source) or ["No human article was changed."]
    sentences = [
        summary.summarise(source, _written(plan, source)),
        describe_applied(as_asked, endpoint, destination),
        *changes,
        describe_pool(plan.pool),
    ]
    return " ".join(filter(None, sentences))


def run_part(
    progress: Progress, items: list[str], options: dict[str, Any], settings: dict[str, Any], source: str
) -> str:
    plan = _plan(progress.job.pool, options, settings)
    stories = set(items)
    orders = [order for order in plan.orders(source) if order.human.story in stories]
    _write_and_save(Writer(progress, plan, source, None), orders)
    return "Written."


def _plan(pool: Pool, options: dict[str, Any], settings: dict[str, Any]) -> Plan:
    """With the prompt that "auto" meant when the job was made, whatever has been imported since."""
    return Plan(pool, replace(build(GenerationOptions, options), prompt=settings["prompt"]))


def _confirm_source(progress: Progress, plan: Plan, endpoint: Endpoint | None) -> Destination:
    """While the job waited or was stopped, an import or another run may have taken its source."""
    job = progress.job
    with progress.saving(advances=False):
        job.pool.lock()
        if endpoint:
            destination = find_destination(job, plan, endpoint)
        else:
            destination = Destination(choose_source(job.pool, plan.options.name, plan.settings(), resumed=job), plan)
        if destination.is_taken:
            return destination

        job.arguments["source"] = destination.source
        job.title = f"Generate {destination.source} on {job.pool}"
        progress.row().update(arguments=job.arguments, title=job.title)
        if endpoint:
            progress.show(applied=endpoint.dialect.applied(asked_of(plan.settings())))
    return destination


def _written(plan: Plan, source: str) -> ArticleQuerySet:
    generator = find_generator(plan.pool, source, plan.settings())
    return plan.pool.articles.filter(generator=generator) if generator else plan.pool.articles.none()


def _revision_so_far(plan: Plan, source: str) -> str | None:
    """A source goes on with the version of the local model that began it."""
    first = _written(plan, source).order_by("pk").first()
    if first is None or plan.options.base_url:
        return None
    revision = first.provenance["model"].rpartition("@")[2]
    # A folder's file time cannot be checked, since a restore changes it.
    return None if re.fullmatch(r"folder-\d{1,12}", revision) else str(revision)


def _write_and_save(writer: Writer, orders: list[Order]) -> None:
    progress, plan, source = writer.progress, writer.plan, writer.source
    pool = plan.pool
    settings = plan.settings()
    proven = _written(plan, source).exclude(left_out=LeftOut.FAILED).exists()

    for done, (draft, provenance) in enumerate(writer.drafts(orders, _revision_so_far(plan, source), proven=proven)):
        if writer.endpoint and done in ESTIMATED_ANEW_AFTER:
            progress.show(estimate=writer.estimate(orders))

        # Only now, so that a bad key or a useless model leaves the human articles as they were.
        if not draft.left_out:
            _adopt_recipe(plan)

        record = dataclasses.asdict(provenance) | {"settings": settings}
        with progress.saving():
            generator = claim_generator(pool, source, settings, writer.applied)
            generator.articles.filter(key=draft.key, left_out__in=TO_BE_WRITTEN_AGAIN).delete()
            article = Article.of(pool, replace(draft, generator_id=generator.pk), provenance=record)
            Article.objects.bulk_create([article], ignore_conflicts=True)


def _adopt_recipe(plan: Plan) -> None:
    pool = plan.pool
    pool.refresh_from_db()
    if pool.recipe == plan.recipe:
        return
    if pool.recipe != plan.former_recipe:
        raise Refusal(f"The recipe of {pool} was changed during the run. Resume to go on with the new one.")
    prepare_pool(pool, plan.recipe)


def _settle(progress: Progress, plan: Plan, source: str) -> list[str]:
    """Bring the pool in line with what was written. Returns what this job has done to human articles so far."""
    if _written(plan, source).exists():
        prepare_pool(plan.pool)
    job = progress.job
    if change := side_effects.outcome(plan):
        job.details["changes"] = [*job.details.get("changes", []), change]
        # Not through the lease, since a job that was cancelled has to tell as well.
        row = Job.objects.filter(pk=job.pk)
        row.update(details=job.details)
        row.filter(state=Job.State.CANCELLED).update(
            message=Concat("message", Value(f" {change}"), output_field=TextField())
        )
    return list(job.details.get("changes", []))


def _try_a_few(progress: Progress, plan: Plan, endpoint: Endpoint | None) -> str:
    writer = Writer(progress, plan, "sample", endpoint)
    orders = plan.orders()
    humans = {order.human.story: order.human.body for order in orders[:SAMPLES]}
    samples = [
        {
            "prompt": provenance.prompt,
            "human": humans[draft.story],
            "machine": draft.body,
            "fault": provenance.fault,
            "said": provenance.said,
        }
        for draft, provenance in writer.drafts(orders[:SAMPLES])
    ]
    progress.show(samples=samples)

    cost = f" and use about {writer.estimate(orders):,} tokens" if endpoint else ""
    whole_run = f"The whole run would write {len(orders):,} articles{cost}."
    departures = describe_applied(plan, endpoint)
    return " ".join(filter(None, ["Nothing was stored.", departures, whole_run, side_effects.forecast(plan)]))


def _require_something_usable(plan: Plan, source: str, ordered: int) -> None:
    written = _written(plan, source)
    if written.exclude(left_out=LeftOut.FAILED).exists():
        return
    faults = summary.describe_faults(written)
    untried = ordered - written.count()
    stopped = f" It stopped there, with {untried:,} not tried." if untried > 0 else ""

    # Failures leave their stories out, and a run of nothing else would empty the pool.
    written.delete()
    prepare_pool(plan.pool)
    raise Refusal(
        f"{source} wrote nothing usable: {faults}{stopped} Try a few with another model, prompt or token limit."
    )
