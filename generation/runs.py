"""Writing machine versions of a pool's human articles."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.db import transaction

from generation.backends import Backend, Reply
from generation.backends.api import ApiBackend
from generation.options import GenerationOptions
from generation.planning import Order, Plan
from generation.sources import choose_source, claim_generator, find_generator
from whowrote.articles.layouts import source_name
from whowrote.articles.models import NAME_LENGTH, Article, ArticleQuerySet, Pool
from whowrote.articles.preparing import describe_pool, prepare_pool
from whowrote.articles.text import marks, overlap
from whowrote.articles.text.recipe import HUMAN, LeftOut, Text, prepare_one
from whowrote.endpoint import Endpoint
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
        short = model.replace("\\", "/").rstrip("/").rpartition("/")[2]
        name = " ".join(filter(None, [options.name, short if options.model[1:] or not options.name else ""]))
        name += f" t={temperature:g}" if options.temperature[1:] else ""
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
    arguments = {
        "options": dataclasses.asdict(options),
        "settings": plan.settings(),
        "source": "" if sample else source,
    }
    return create_job(
        "generate",
        f"{'Try' if sample else 'Generate'} {source} on {pool}",
        pool,
        needs_model=not options.base_url,
        **arguments,
    )


def run_generation(progress: Progress, options: dict[str, Any], settings: dict[str, Any], source: str) -> str:
    pool = progress.job.pool
    plan = _plan(pool, options, settings)
    if not source:
        return _try_a_few(progress, plan)
    source = _confirm_source(progress, plan)
    orders = plan.orders(source)
    if plan.options.base_url:
        progress.show(estimate=plan.estimate(orders))
    try:
        stories = [order.human.story for order in orders]
        if plan.options.base_url or not share_out(progress, "generate-part", stories, **progress.job.arguments):
            _write_and_save(progress, plan, orders, source)
    finally:
        if _written(plan, source).exists():
            prepare_pool(pool)
    return _summary(plan, source)


def run_part(
    progress: Progress, items: list[str], options: dict[str, Any], settings: dict[str, Any], source: str
) -> str:
    plan, stories = _plan(progress.job.pool, options, settings), set(items)
    _write_and_save(progress, plan, [order for order in plan.orders(source) if order.human.story in stories], source)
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


def _write_and_save(progress: Progress, plan: Plan, orders: list[Order], source: str) -> None:
    pool, used = plan.pool, {"settings": plan.settings()}
    for draft, provenance in _write(progress, plan, orders, source):
        # Only now, so that a misspelt model or a bad key leaves the human articles as they were.
        if pool.recipe != plan.recipe:
            prepare_pool(pool, plan.recipe)
        with progress.saving():
            generator = claim_generator(pool, source, plan.settings())
            generator.articles.filter(key=draft.key, left_out=LeftOut.FAILED).delete()
            article = Article.of(pool, replace(draft, generator_id=generator.pk), provenance=provenance | used)
            Article.objects.bulk_create([article], ignore_conflicts=True)


def _write(progress: Progress, plan: Plan, orders: list[Order], source: str) -> Iterator[tuple[Text, dict[str, Any]]]:
    """Each order's article once it is usable or has had its last try."""
    if not orders:
        return
    progress.report(0, f"Loading {plan.options.model[0]}")
    backend, sampling, cap = _backend(plan.options), plan.sampling(orders), plan.options.token_cap
    attempts = 1 if sampling.temperature == 0 else plan.options.attempts
    total, done = len(orders), 0
    used: dict[str, Counter[str]] = {order.human.story: Counter() for order in orders}
    spent = 0

    def tick(underway: float) -> None:
        progress.report((done + 0.8 * underway) / total, f"{done:,} of {total:,} articles written")
        if cap and plan.options.base_url and spent >= cap:
            raise Refusal(f"Stopped at the cap: {spent:,} of {cap:,} tokens are used. Resume to spend as much again.")

    for attempt in range(attempts):
        requests = [plan.request(order, backend.chat, attempt) for order in orders]
        again = []
        for index, reply in backend.write(requests, sampling, tick):
            order = orders[index]
            used[order.human.story].update(prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens)
            spent += reply.prompt_tokens + reply.completion_tokens
            draft = prepare_one(plan.draft(order, source, reply.text), plan.recipe, plan.pool.language)
            fault = _fault(draft, reply, order)
            if fault and attempt + 1 < attempts:
                again.append(order)
                continue
            done += 1
            told = {"prompt": requests[index].prompt, "seed": requests[index].seed, "model": reply.model}
            told |= {"attempts": attempt + 1, "fault": fault, **used[order.human.story]}
            yield replace(draft, left_out=LeftOut.FAILED if fault else ""), told
        orders = again


def _fault(draft: Text, reply: Reply, order: Order) -> str:
    if reply.finish == "refusal" or marks.REFUSAL.match(draft.original):
        return "refused"
    if reply.finish == "length" and (draft.left_out or draft.unedited or not draft.original):
        return "cut off"
    if not draft.original:
        return "empty"
    if draft.left_out:
        return "too short"
    return "copied" if overlap.is_copied(draft.body, [overlap.runs(order.human.original)]) else ""


def _backend(options: GenerationOptions) -> Backend:
    if options.base_url:
        return ApiBackend(options.model[0], Endpoint(options.base_url, options.concurrency, options.timeout))
    # torch is an extra, and the web process never loads it.
    from generation.backends.local import LocalBackend
    from whowrote.neural.loading import locate

    return LocalBackend(locate(options.model[0], settings.MODELS))


def _try_a_few(progress: Progress, plan: Plan) -> str:
    orders = plan.orders()
    humans = {order.human.story: order.human.body for order in orders[:SAMPLES]}
    samples = [
        {
            "prompt": told["prompt"],
            "human": humans[draft.story],
            "machine": draft.body,
            "fault": told["fault"],
        }
        for draft, told in _write(progress, plan, orders[:SAMPLES], "sample")
    ]
    progress.show(samples=samples)
    cost = f" and use about {plan.estimate(orders):,} tokens" if plan.options.base_url else ""
    return f"Nothing was stored. The whole run would write {len(orders):,} articles{cost}."


def _summary(plan: Plan, source: str) -> str:
    pool, written = plan.pool, _written(plan, source)
    records = list(written.values_list("provenance", flat=True))
    faults = Counter(record["fault"] for record in records if record.get("fault"))
    tokens = sum(record.get("prompt_tokens", 0) + record.get("completion_tokens", 0) for record in records)
    failed = ", ".join(f"{count:,} {fault} ({count / len(records):.0%})" for fault, count in faults.most_common())
    if faults.total() == len(records):
        # Failures leave their stories out, and a run of nothing else would empty the pool.
        written.filter(left_out=LeftOut.FAILED).delete()
        prepare_pool(pool)
        raise Refusal(f"{source} wrote nothing usable: {failed}. Try a few with another model, prompt or token limit.")
    return (
        f"{source} wrote {len(records) - faults.total():,} of {len(records):,} articles with {tokens:,} tokens. "
        + (f"Unusable: {failed}. " if failed else "")
        + describe_pool(pool)
    )
