"""Asking a model for each order until its output is usable."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from django.conf import settings

from generation import budget
from generation.backends import Backend, Reply, Request, Sampling
from generation.backends.api import ApiBackend
from generation.checks import falls_short, fault_of, misfit, runs_over
from generation.planning import Order, Plan
from whowrote.articles.text.bodies import prepare_one
from whowrote.articles.text.recipe import LeftOut, Text
from whowrote.endpoints.client import Endpoint
from whowrote.endpoints.dialects import asked_of, effective
from whowrote.errors import Refusal
from whowrote.jobs.running import Progress

PILOT = 8
"""A run whose first replies are all unusable stops after so many."""
PILOT_ONE_BY_ONE = 4
"""So many of them go alone, since each may show that the next needs more room to reason."""
NO_REPLY = "without a reply"


class SamplingChanged(Exception):
    """The endpoint has rejected some of the sampling, so the run has to find out anew which source it writes."""


@dataclass(frozen=True)
class Provenance:
    """How an article was written. It is stored with the article, under these names."""

    prompt: str
    seed: int | None
    """None if the endpoint takes none."""
    model: str
    fault: str
    """Why it is unusable, if it is."""
    said: str = ""
    """More about the fault: the provider's words, if it had any."""
    applied: dict[str, Any] = field(default_factory=dict)
    """The settings that it was really written with."""
    attempts: int = 0
    prompt_tokens: int = 0
    """Of all its attempts, as are the other counts."""
    completion_tokens: int = 0
    probe_tokens: int = 0


class Draft(NamedTuple):
    text: Text
    provenance: Provenance


class Attempts:
    """The tries at one order: the best of them, and what they have cost."""

    best: Draft

    def __init__(self, order: Order) -> None:
        self.order = order
        self.replies: list[Reply] = []
        self.counted = 0
        """A try that had too little room to reason does not count."""

    def add(self, draft: Draft, reply: Reply) -> None:
        if not self.replies or misfit(draft.text) <= misfit(self.best.text):
            self.best = draft
        self.replies.append(reply)

    def result(self) -> Draft:
        provenance = replace(
            self.best.provenance,
            attempts=len(self.replies),
            prompt_tokens=sum(reply.prompt_tokens for reply in self.replies),
            completion_tokens=sum(reply.completion_tokens for reply in self.replies),
            probe_tokens=sum(reply.probe_tokens for reply in self.replies),
        )
        return Draft(self.best.text, provenance)


class Writer:
    """Writes one source, through `endpoint` or else on this machine."""

    def __init__(self, progress: Progress, plan: Plan, source: str, endpoint: Endpoint | None) -> None:
        self.progress = progress
        self.plan = plan
        self.source = source
        self.endpoint = endpoint
        self.asked = asked_of(plan.settings())
        self.applied = endpoint.dialect.applied(self.asked) if endpoint else None
        """What the endpoint makes of the seed, and of the sampling for which the source was chosen."""

        self.replies: list[Reply] = []
        self.counted = 0
        self.spent = 0
        self.room = budget.expected_room(plan)
        """Tokens for reasoning."""
        self.proven = False
        """Whether the source has a usable article."""
        self.waiting: dict[str, Attempts] = {}
        self.total = 0

    def estimate(self, orders: list[Order]) -> int:
        """With as much reasoning as the finished replies took."""
        reasoning = [reply.reasoning_tokens for reply in self.replies if reply.text]
        return budget.estimate(self.plan, orders, sum(reasoning) // len(reasoning) if reasoning else None)

    def drafts(self, orders: list[Order], revision: str | None = None, *, proven: bool = False) -> Iterator[Draft]:
        """Each order's article once it is usable and long enough, or else the best of its tries.

        A run that is hopeless ends with the orders that it has tried.
        """
        if not orders:
            return
        self.proven, self.total = proven, len(orders)
        self.waiting = {order.human.story: Attempts(order) for order in orders}
        self.progress.report(0, f"Loading {self.plan.options.model[0]}")
        backend = self._backend(revision)
        if backend.thinks:
            self.room = self.room or budget.REASONING_ROOM

        while self.waiting and not self._is_hopeless():
            yield from self._try_once(backend, self._next_batch(), orders)
        yield from (attempts.result() for attempts in self.waiting.values() if attempts.replies)

    def _backend(self, revision: str | None) -> Backend:
        if self.endpoint:
            return ApiBackend(self.endpoint)
        # torch is an extra, and the web process never loads it.
        from generation.backends.local import LocalBackend
        from whowrote.neural.loading import locate

        return LocalBackend(locate(self.plan.options.model[0], settings.MODELS, revision))

    def _next_batch(self) -> list[Attempts]:
        """Until something is usable, an endpoint gets a few orders from all over the pool."""
        waiting = list(self.waiting.values())
        if self.proven or not self.endpoint:
            return waiting

        untried = [attempts for attempts in waiting if not attempts.replies] or waiting
        if len(self.replies) < PILOT_ONE_BY_ONE:
            return [untried[len(untried) * len(self.replies) // PILOT_ONE_BY_ONE]]
        size = PILOT - len(self.replies)
        return untried[:: max(1, len(untried) // size)][:size]

    def _is_hopeless(self) -> bool:
        if self.proven:
            return False
        only_reasoning = all(_is_all_reasoning(reply) for reply in self.replies)
        if self.endpoint:
            return len(self.replies) >= (PILOT_ONE_BY_ONE if only_reasoning else PILOT)
        # Tries on this machine cost no money, and a small model needs many.
        return only_reasoning and self.counted >= PILOT

    def _try_once(self, backend: Backend, batch: list[Attempts], orders: list[Order]) -> Iterator[Draft]:
        requests = [self.plan.request(attempts.order, backend.chat, attempts.counted) for attempts in batch]
        room = self.room
        sampling = budget.sampling(self.plan, orders, room)

        for index, reply in backend.write(requests, sampling, self._tick):
            attempts = batch[index]
            draft = self._draft(attempts.order, requests[index], sampling, reply)
            attempts.add(draft, reply)
            self.replies.append(reply)
            self.spent += reply.prompt_tokens + reply.completion_tokens + reply.probe_tokens
            self.proven = self.proven or not draft.provenance.fault

            cramped = backend.thinks and reply.finish == "length" and (draft.text.left_out or falls_short(draft.text))
            if cramped:
                self.room = max(self.room, budget.more_room(self.plan, room))
            elif backend.thinks:
                self.room = self.room or budget.REASONING_ROOM
            if cramped and budget.sampling(self.plan, orders, self.room) != sampling:
                continue

            attempts.counted += 1
            self.counted += 1
            if not self._goes_again(attempts, draft):
                yield self.waiting.pop(attempts.order.human.story).result()
            if not self.endpoint and self._is_hopeless():
                return

    def _goes_again(self, attempts: Attempts, draft: Draft) -> bool:
        fault = draft.provenance.fault
        greedy = effective(self.asked if self.applied is None else self.applied)["temperature"] == 0
        if greedy or fault == NO_REPLY or attempts.counted >= self.plan.options.attempts:
            return False
        return bool(fault) or runs_over(draft.text) or (not self.plan.recipe.max_words and falls_short(draft.text))

    def _tick(self, underway: float) -> None:
        done = self.total - len(self.waiting)
        message = f"{done:,} of {self.total:,} articles written"
        if self.endpoint and self.endpoint.delay:
            message += f". {self.endpoint.delay}"
        self.progress.report((done + 0.8 * underway) / self.total, message)

        if self.endpoint:
            applied = self.endpoint.dialect.applied(self.asked)
            if effective(applied) != effective(self.applied or {}):
                raise SamplingChanged
            self.applied = applied

        cap = self.plan.options.token_cap
        if cap and self.endpoint and self.spent >= cap:
            raise Refusal(
                f"Stopped at the cap: {self.spent:,} of {cap:,} tokens are used. Resume to spend as much again."
            )

    def _draft(self, order: Order, request: Request, sampling: Sampling, reply: Reply) -> Draft:
        plan = self.plan
        text = prepare_one(plan.draft(order, self.source, reply.text), plan.recipe, plan.pool.language)
        fault = NO_REPLY if reply.finish == "error" else fault_of(plan, text, reply, order)
        text = replace(text, left_out=LeftOut.FAILED if fault else "")

        said = reply.said
        if _is_all_reasoning(reply):
            said = f"Reasoning took all {sampling.max_tokens:,} tokens. Raise the limit, or lower the reasoning effort"
        applied = dict(reply.applied)
        seed = applied.pop("seed", None)
        return Draft(text, Provenance(request.prompt, seed, reply.model, fault, said, applied))


def _is_all_reasoning(reply: Reply) -> bool:
    return reply.finish == "length" and not reply.text and reply.reasoning_tokens > 0
