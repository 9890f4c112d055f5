"""Telling a thinking model's reasoning from its answer."""

import re
from typing import Literal

Effort = Literal["", "none", "minimal", "low", "medium", "high", "xhigh"]
EFFORT_WORDINGS = {"": "the model's own", "xhigh": "extra high"}

TAGS = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),
]
"""What opens reasoning, and what closes it."""

OPENING = re.compile("|".join(re.escape(opening) for opening, _ in TAGS))
CLOSING = re.compile("|".join(re.escape(closing) for _, closing in TAGS))


def answer_of(output: str, *, opened: bool = False) -> str:
    """The output without its reasoning. Reasoning that is never closed runs to the end.

    `opened` says that the prompt opened the reasoning, so that the output starts inside it.
    """
    *reasoning, rest = CLOSING.split(output)
    if opened and not reasoning:
        return ""
    answer = OPENING.split(rest)[0]
    return answer.lstrip() if reasoning else answer


def closing_due(prompt: str) -> str:
    """The tag that closes the reasoning that this prompt's last words open, if they open any."""
    return next((closing for opening, closing in TAGS if prompt.rstrip().endswith(opening)), "")


def has_tags(text: str) -> bool:
    return bool(OPENING.search(text) or CLOSING.search(text))


def starts_inside(output: str) -> bool:
    """Whether it closes reasoning that it did not open."""
    before, *after = CLOSING.split(output)
    return bool(after) and not OPENING.search(before)
