"""Whether what a model wrote can stand beside its human article."""

from generation.backends import Reply
from generation.planning import Order
from whowrote.articles.text import marks, overlap
from whowrote.articles.text.recipe import Text
from whowrote.articles.text.sentences import count_words


def falls_short(text: Text) -> bool:
    """Under two thirds of its human text. Without a word range, nothing else holds it to that length."""
    return not text.unedited and 3 * count_words(text.body) < 2 * (text.aim or 0)


def fault_of(draft: Text, reply: Reply, order: Order) -> str:
    """Why it is unusable, if it is."""
    if reply.finish == "refusal" or marks.REFUSAL.match(draft.original):
        return "refused"
    if reply.finish == "length" and (draft.left_out or draft.unedited or not draft.original):
        return "cut off"
    if not draft.original:
        return "empty"
    if draft.left_out:
        return "too short"
    return "copied" if overlap.is_copied(draft.body, [overlap.runs(order.human.original)]) else ""
