"""Asking a model for each order until its output is usable."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.conf import settings

from generation import budget
from generation.backends import Backend, Reply, Request
from generation.backends.api import ApiBackend
from generation.checks import falls_short, fault_of
from generation.options import GenerationOptions
from generation.planning import Order, Plan
from whowrote.articles.text.bodies import prepare_one
from whowrote.articles.text.recipe import LeftOut, Text
from whowrote.articles.text.sentences import count_words
from whowrote.endpoints.client import Endpoint
from whowrote.errors import Refusal
from whowrote.jobs.running import Progress


@dataclass(frozen=True)
class Provenance:
    """How an article was written. It is stored with the article, under these names."""

    prompt: str
    seed: int
    model: str
    fault: str
    """Why it is unusable, if it is."""
    attempts: int = 0
    prompt_tokens: int = 0
    """Of all its attempts, as is `completion_tokens`."""
    completion_tokens: int = 0


class Draft(NamedTuple):
    text: Text
    provenance: Provenance


class Attempts:
    """The tries at one order: the best of them, and what they have cost."""

    best: Draft

    def __init__(self) -> None:
        self.replies: list[Reply] = []

    def add(self, draft: Draft, reply: Reply) -> None:
        if not self.replies or _usable_words(draft.text) >= _usable_words(self.best.text):
            self.best = draft
        self.replies.append(reply)

    def result(self) -> Draft:
        provenance = replace(
            self.best.provenance,
            attempts=len(self.replies),
            prompt_tokens=sum(reply.prompt_tokens for reply in self.replies),
            completion_tokens=sum(reply.completion_tokens for reply in self.replies),
        )
        return Draft(self.best.text, provenance)


def write_drafts(
    progress: Progress, plan: Plan, orders: list[Order], source: str, revision: str | None = None
) -> Iterator[Draft]:
    """Each order's article once it is usable and long enough, or else the best of its tries."""
    if not orders:
        return
    progress.report(0, f"Loading {plan.options.model[0]}")
    backend = _backend(plan.options, revision)
    cap = plan.options.token_cap
    most_attempts = 1 if plan.options.temperature == (0,) else plan.options.attempts

    attempts = {order.human.story: Attempts() for order in orders}
    total = len(orders)
    done = 0
    spent = 0

    def tick(underway: float) -> None:
        progress.report((done + 0.8 * underway) / total, f"{done:,} of {total:,} articles written")
        if cap and plan.options.base_url and spent >= cap:
            raise Refusal(f"Stopped at the cap: {spent:,} of {cap:,} tokens are used. Resume to spend as much again.")

    for attempt in range(most_attempts):
        requests = [plan.request(order, backend.chat, attempt) for order in orders]
        again = []
        for index, reply in backend.write(requests, budget.sampling(plan, orders, backend.thinks), tick):
            order = orders[index]
            draft = _draft(plan, order, source, requests[index], reply)
            attempts[order.human.story].add(draft, reply)
            spent += reply.prompt_tokens + reply.completion_tokens

            too_short = not plan.recipe.max_words and falls_short(draft.text)
            if (draft.provenance.fault or too_short) and attempt + 1 < most_attempts:
                again.append(order)
            else:
                done += 1
                yield attempts.pop(order.human.story).result()
        orders = again


def _draft(plan: Plan, order: Order, source: str, request: Request, reply: Reply) -> Draft:
    text = prepare_one(plan.draft(order, source, reply.text), plan.recipe, plan.pool.language)
    fault = fault_of(plan, text, reply, order)
    text = replace(text, left_out=LeftOut.FAILED if fault else "")
    return Draft(text, Provenance(request.prompt, request.seed, reply.model, fault))


def _usable_words(text: Text) -> int:
    return 0 if text.left_out else count_words(text.body)


def _backend(options: GenerationOptions, revision: str | None) -> Backend:
    if options.base_url:
        return ApiBackend(options.model[0], Endpoint(options.base_url, options.concurrency, options.timeout))
    # torch is an extra, and the web process never loads it.
    from generation.backends.local import LocalBackend
    from whowrote.neural.loading import locate

    return LocalBackend(locate(options.model[0], settings.MODELS, revision))
