"""Writing machine versions of a pool's human articles."""

import dataclasses
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import TextField, Value
from django.db.models.functions import Concat

from generation import budget, side_effects
from generation.checks import falls_short
from generation.options import GenerationOptions
from generation.planning import Order, Plan
from generation.sources import choose_source, claim_generator, find_generator
from generation.writing import write_drafts
from whowrote.articles.layouts import source_name
from whowrote.articles.models import NAME_LENGTH, Article, ArticleQuerySet, Pool
from whowrote.articles.preparing import describe_pool, prepare_pool
from whowrote.articles.text.recipe import HUMAN, LeftOut
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress
from whowrote.jobs.sharing import share_out
from whowrote.options import build

SAMPLES = 3


def single_runs(options: GenerationOptions) -> Iterator[GenerationOptions]:
    """One per model and temperature, each with the name of its source."""
    for model, temperature in itertools.product(options.model, options.temperature or [None]):
        name = model.replace("\\", "/").rstrip("/").rpartition("/")[2]
        if options.name:
            name = f"{options.name} {name}" if len(options.model) > 1 else options.name
        if len(options.temperature) > 1:
            name += f" t={temperature:g}"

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
    pool = progress.job.pool
    plan = _plan(pool, options, settings)
    if not source:
        return _try_a_few(progress, plan)

    source = _confirm_source(progress, plan)
    orders = plan.orders(source)
    if plan.options.base_url:
        progress.show(estimate=budget.estimate(plan, orders))

    try:
        stories = [order.human.story for order in orders]
        if plan.options.base_url or not share_out(progress, "generate-part", stories, **progress.job.arguments):
            _write_and_save(progress, plan, orders, source)
        _require_something_usable(plan, source)
    except Refusal as refusal:
        raise Refusal(" ".join([str(refusal), *_settle(progress, plan, source)])) from refusal
    except BaseException:
        _settle(progress, plan, source)
        raise

    changes = _settle(progress, plan, source) or ["No human article was changed."]
    return " ".join([_summary(plan, source), *changes, describe_pool(pool)])


def run_part(
    progress: Progress, items: list[str], options: dict[str, Any], settings: dict[str, Any], source: str
) -> str:
    plan = _plan(progress.job.pool, options, settings)
    stories = set(items)
    orders = [order for order in plan.orders(source) if order.human.story in stories]
    _write_and_save(progress, plan, orders, source)
    return "Written."


def _plan(pool: Pool, options: dict[str, Any], settings: dict[str, Any]) -> Plan:
    """With the prompt that "auto" meant when the job was made, whatever has been imported since."""
    return Plan(pool, replace(build(GenerationOptions, options), prompt=settings["prompt"]))


def _confirm_source(progress: Progress, plan: Plan) -> str:
    """While the job waited or was stopped, an import or another run may have taken its source."""
    job = progress.job
    with progress.saving(advances=False):
        job.pool.lock()
        source = choose_source(job.pool, plan.options.name, plan.settings(), resumed=job)
        job.arguments["source"] = source
        job.title = f"Generate {source} on {job.pool}"
        progress.row().update(arguments=job.arguments, title=job.title)
    return source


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


def _write_and_save(progress: Progress, plan: Plan, orders: list[Order], source: str) -> None:
    pool = plan.pool
    settings = plan.settings()
    for draft, provenance in write_drafts(progress, plan, orders, source, _revision_so_far(plan, source)):
        # Only now, so that a bad key or a useless model leaves the human articles as they were.
        if not draft.left_out:
            _adopt_recipe(plan)

        record = dataclasses.asdict(provenance) | {"settings": settings}
        with progress.saving():
            generator = claim_generator(pool, source, settings)
            generator.articles.filter(key=draft.key, left_out=LeftOut.FAILED).delete()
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


def _try_a_few(progress: Progress, plan: Plan) -> str:
    orders = plan.orders()
    humans = {order.human.story: order.human.body for order in orders[:SAMPLES]}
    samples = [
        {
            "prompt": provenance.prompt,
            "human": humans[draft.story],
            "machine": draft.body,
            "fault": provenance.fault,
        }
        for draft, provenance in write_drafts(progress, plan, orders[:SAMPLES], "sample")
    ]
    progress.show(samples=samples)

    cost = f" and use about {budget.estimate(plan, orders):,} tokens" if plan.options.base_url else ""
    whole_run = f"The whole run would write {len(orders):,} articles{cost}."
    return f"Nothing was stored. {whole_run} {side_effects.forecast(plan)}"


def _require_something_usable(plan: Plan, source: str) -> None:
    written = _written(plan, source)
    if written.exclude(left_out=LeftOut.FAILED).exists():
        return
    faults = _describe_faults(written)
    # Failures leave their stories out, and a run of nothing else would empty the pool.
    written.delete()
    prepare_pool(plan.pool)
    raise Refusal(f"{source} wrote nothing usable: {faults}. Try a few with another model, prompt or token limit.")


def _describe_faults(written: ArticleQuerySet) -> str:
    failed = written.filter(left_out=LeftOut.FAILED)
    faults = Counter(record["fault"] for record in failed.values_list("provenance", flat=True))
    total = written.count()
    return ", ".join(f"{count:,} {fault} ({count / total:.0%})" for fault, count in faults.most_common())


def _summary(plan: Plan, source: str) -> str:
    written = _written(plan, source)
    records = list(written.values_list("provenance", flat=True))
    tokens = sum(record.get("prompt_tokens", 0) + record.get("completion_tokens", 0) for record in records)
    kept = written.exclude(left_out=LeftOut.FAILED).texts()

    sentences = [f"{source} wrote {len(kept):,} of {len(records):,} articles with {tokens:,} tokens."]
    if faults := _describe_faults(written):
        sentences.append(f"Unusable: {faults}.")
    if short := [text for text in kept if falls_short(text)]:
        sentences.append(f"{len(short):,} have under two thirds of their human article's words, at the best try.")
    return " ".join(sentences)
