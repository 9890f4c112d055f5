"""The tokens that a run may use, and those that it probably will."""

from generation.backends import Sampling
from generation.backends.api import estimate_tokens
from generation.planning import SLACK_WORDS, Order, Plan
from whowrote.articles.text.sentences import count_words

TOKENS_PER_WORD = 4
"""Generous, because English tokenizers need that many for a Russian word."""
USUAL_REASONING = 1400
"""Tokens before a short answer."""
REASONING_ROOM = 4000
MOST_REASONING_ROOM = 16_000


def expected_room(plan: Plan) -> int:
    """Tokens to allow for reasoning, before any reply has shown the need."""
    effort = plan.options.reasoning_effort
    if not plan.options.base_url or effort in ("", "none"):
        return 0
    return MOST_REASONING_ROOM if effort in ("high", "xhigh") else REASONING_ROOM


def more_room(plan: Plan, too_little: int) -> int:
    return MOST_REASONING_ROOM if too_little and plan.options.base_url else REASONING_ROOM


def sampling(plan: Plan, orders: list[Order], reasoning_room: int) -> Sampling:
    given = plan.options
    longest = max((order.aim for order in orders), default=0) + SLACK_WORDS
    enough = TOKENS_PER_WORD * longest
    if given.base_url:
        enough *= 2

    return Sampling(
        given.max_tokens or enough + reasoning_room,
        next(iter(given.temperature), None),
        given.top_p,
        given.frequency_penalty,
        given.presence_penalty,
        given.reasoning_effort or None,
    )


def estimate(plan: Plan, orders: list[Order], reasoning: int | None = None) -> int:
    """Tokens in and out, if every first try is usable. `reasoning` is per article, once replies have shown it."""
    if reasoning is None:
        reasoning = USUAL_REASONING if expected_room(plan) else 0

    bodies = [order.human.body for order in orders if order.human.body]
    per_word = sum(map(estimate_tokens, bodies)) / sum(map(count_words, bodies)) if bodies else 1.5
    asked = sum(estimate_tokens(plan.request(order, chat=True).as_text()) for order in orders)
    return asked + round(per_word * sum(order.aim + SLACK_WORDS for order in orders)) + reasoning * len(orders)


def forecast(plan: Plan, orders: list[Order]) -> str:
    """Before any reply, when only a reasoning effort says whether the model reasons."""
    words = f"about {estimate(plan, orders):,} tokens"
    if plan.options.reasoning_effort:
        return words
    return f"{words}, or {estimate(plan, orders, USUAL_REASONING):,} if the model reasons"
