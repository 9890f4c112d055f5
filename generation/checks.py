"""Whether what a model wrote can stand beside its human article."""

import math

from generation.backends import Reply
from generation.planning import SLACK_WORDS, Order, Plan
from whowrote.articles.text import marks, overlap, units
from whowrote.articles.text.kinds import CODE, Unit
from whowrote.articles.text.preparation import is_copy
from whowrote.articles.text.recipe import Text, Way
from whowrote.articles.text.sentences import count_words


def falls_short(text: Text) -> bool:
    """Under two thirds of its human text. Without a word range, nothing else holds it to that length."""
    return not text.unedited and 3 * _own_words(text) < 2 * (text.aim or 0)


def runs_over(text: Text) -> bool:
    """Over half as long again as its human text. Lines and programs cannot be cut to a number of words."""
    return bool(text.aim_layout) and not text.unedited and 2 * _own_words(text) > 3 * (text.aim or 0) + SLACK_WORDS


def misfit(text: Text) -> float:
    """How many words it is from its human text's length."""
    return math.inf if text.left_out else abs(_own_words(text) - (text.aim or 0))


def _own_words(text: Text) -> int:
    return count_words(text.body[text.given :])


def fault_of(plan: Plan, draft: Text, reply: Reply, order: Order) -> str:
    """Why it is unusable, if it is."""
    if reply.finish == "refusal" or marks.REFUSAL.match(draft.original):
        return "refused"
    if reply.finish == "length" and (draft.left_out or draft.unedited or not draft.original):
        return "cut off"
    if not draft.original:
        return "empty"
    if draft.left_out:
        return "too short"

    examples = {run for each in plan.examples_for(draft.story) for run in overlap.runs(each.rest)}
    # Two programs that do the same have most of their words in common.
    if is_copy(draft, [order.human.original], examples, allow_edits=plan.kind is CODE):
        return "unchanged" if plan.way is Way.POLISH else "copied"
    if draft.continues and draft.boundary and _repeats_opening(draft):
        return "repeats its opening"
    return "" if draft.unedited else _fault_of_form(plan, draft, order)


def _repeats_opening(draft: Text) -> bool:
    """Those would be a human's words in the machine's part."""
    own = draft.body[draft.boundary :]
    opening = draft.continues
    return count_words(opening) >= overlap.RUN_WORDS and overlap.is_copied(opening, [overlap.runs(own)])


def _fault_of_form(plan: Plan, draft: Text, order: Order) -> str:
    kind = plan.kind
    if kind is CODE and units.parse_python(order.human.body) and not units.parse_python(draft.body):
        return "not valid Python"
    if kind.unit is Unit.LINE and 2 * len(units.lines(draft.body, kind)) < len(units.lines(order.human.body, kind)):
        return "too few lines"
    return ""
