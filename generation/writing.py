"""Asking a model for each order until its output is usable."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.conf import settings

from generation.backends import Backend, Reply
from generation.backends.api import ApiBackend
from generation.options import GenerationOptions
from generation.planning import Order, Plan
from whowrote.articles.text import marks, overlap
from whowrote.articles.text.recipe import LeftOut, Text, prepare_one
from whowrote.articles.text.sentences import count_words
from whowrote.endpoints.client import Endpoint
from whowrote.errors import Refusal
from whowrote.jobs.running import Progress

Draft = tuple[Text, dict[str, Any]]
"""An article and the record of how it was written."""


def write_drafts(
    progress: Progress, plan: Plan, orders: list[Order], source: str, revision: str | None = None
) -> Iterator[Draft]:
    """Each order's article once it is usable and long enough, or else the best of its tries."""
    if not orders:
        return
    progress.report(0, f"Loading {plan.options.model[0]}")
    backend, cap = _backend(plan.options, revision), plan.options.token_cap
    attempts = 1 if plan.options.temperature == (0,) else plan.options.attempts
    total, done, spent = len(orders), 0, 0
    used: dict[str, Counter[str]] = {order.human.story: Counter() for order in orders}
    best: dict[str, Draft] = {}

    def tick(underway: float) -> None:
        progress.report((done + 0.8 * underway) / total, f"{done:,} of {total:,} articles written")
        if cap and plan.options.base_url and spent >= cap:
            raise Refusal(f"Stopped at the cap: {spent:,} of {cap:,} tokens are used. Resume to spend as much again.")

    for attempt in range(1, attempts + 1):
        requests = [plan.request(order, backend.chat, attempt - 1) for order in orders]
        sampling, again = plan.sampling(orders, backend.thinks), []
        for index, reply in backend.write(requests, sampling, tick):
            order, request = orders[index], requests[index]
            story = order.human.story
            used[story].update(prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens)
            spent += reply.prompt_tokens + reply.completion_tokens

            text = prepare_one(plan.draft(order, source, reply.text), plan.recipe, plan.pool.language)
            fault = _fault(text, reply, order)
            text = replace(text, left_out=LeftOut.FAILED if fault else "")
            if story not in best or _usable_words(text) >= _usable_words(best[story][0]):
                record = {"prompt": request.prompt, "seed": request.seed, "model": reply.model, "fault": fault}
                best[story] = text, record

            if attempt < attempts and (fault or (not plan.recipe.max_words and falls_short(text))):
                again.append(order)
                continue
            done += 1
            text, record = best.pop(story)
            yield text, record | {"attempts": attempt, **used[story]}
        orders = again


def falls_short(text: Text) -> bool:
    """Under two thirds of its human text. Without a word range, nothing else holds it to that length."""
    return not text.unedited and 3 * count_words(text.body) < 2 * (text.aim or 0)


def _usable_words(text: Text) -> int:
    return 0 if text.left_out else count_words(text.body)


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


def _backend(options: GenerationOptions, revision: str | None) -> Backend:
    if options.base_url:
        return ApiBackend(options.model[0], Endpoint(options.base_url, options.concurrency, options.timeout))
    # torch is an extra, and the web process never loads it.
    from generation.backends.local import LocalBackend
    from whowrote.neural.loading import locate

    return LocalBackend(locate(options.model[0], settings.MODELS, revision))
