"""Prompt templates over an article's fields."""

import re
from collections.abc import Mapping

from whowrote.errors import Refusal

FIELDS = ("headline", "subheading", "opening", "body", "words", "language")
PLACEHOLDER = re.compile(r"\{(\w+)\}")

BODY_ONLY = "Reply with the text alone, as plain prose, with no title, list or comment."
INSTRUCTIONS = {
    "headline": "Write the body of a news article in {language}, about {words} words long. "
    + BODY_ONLY
    + "\n\nHeadline: {headline}\n{subheading}",
    "opening": "Continue this text in {language} for about {words} words, without repeating it. "
    + BODY_ONLY
    + "\n\n{opening}",
    "rewrite": "Rewrite this text in {language} in your own words, about {words} words long. "
    + BODY_ONLY
    + "\n\n{body}",
}
LEADS = {"headline": "{headline}\n{subheading}\n\n", "opening": "{opening}"}
"""For a model that only continues text."""


def template_for(kind: str, chat: bool) -> str:
    if not chat and kind not in LEADS:
        raise Refusal("This model only continues text. Rewriting needs one that follows instructions.")
    return (INSTRUCTIONS if chat else LEADS)[kind]


def check_template(template: str) -> None:
    used = set(PLACEHOLDER.findall(template))
    listed = ", ".join(f"{{{name}}}" for name in FIELDS)
    if unknown := used - set(FIELDS):
        raise Refusal(f"The template has {{{min(unknown)}}}, which is not a field. There are {listed}.")
    if not used - {"words", "language"}:
        raise Refusal(
            f"The template uses nothing from the article, so every prompt would be alike. There are {listed}."
        )


def kind_of(template: str) -> str:
    if "{opening}" in template:
        return "opening"
    if "{body}" in template:
        return "rewrite"
    return "headline"


def fill(template: str, fields: Mapping[str, object]) -> str:
    """In one pass, so that braces inside an article stay text."""
    return PLACEHOLDER.sub(lambda found: str(fields[found[1]]), template)
