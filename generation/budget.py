"""The tokens that a run may use, and those that it probably will."""

from generation.backends import Sampling
from generation.backends.api import estimate_tokens
from generation.planning import SLACK_WORDS, Order, Plan
from whowrote.articles.text.sentences import count_words

TOKENS_PER_WORD = 4
"""Generous, because English tokenizers need that many for a Russian word."""
REASONING_TOKENS = 4000


def sampling(plan: Plan, orders: list[Order], thinks: bool) -> Sampling:
    given = plan.options
    longest = max((order.aim for order in orders), default=0) + SLACK_WORDS
    enough = TOKENS_PER_WORD * longest
    if given.base_url:
        enough *= 2
    if thinks:
        enough += REASONING_TOKENS

    return Sampling(
        given.max_tokens or enough,
        next(iter(given.temperature), None),
        given.top_p,
        given.frequency_penalty,
        given.presence_penalty,
    )


def estimate(plan: Plan, orders: list[Order]) -> int:
    """Tokens in and out, if every first try is usable."""
    bodies = [order.human.body for order in orders if order.human.body]
    per_word = sum(map(estimate_tokens, bodies)) / sum(map(count_words, bodies)) if bodies else 1.5
    asked = sum(estimate_tokens(plan.request(order, chat=True).prompt) for order in orders)
    return asked + round(per_word * sum(order.aim + SLACK_WORDS for order in orders))
