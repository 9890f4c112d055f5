"""Prompt templates over an article's fields and attributes."""

import re
from collections.abc import Collection, Mapping

from whowrote.articles.text.kinds import CODE, DIALOGUE, NEWS, PROSE, SHORT, VERSE, Kind
from whowrote.articles.text.matching import Layout
from whowrote.articles.text.recipe import Way
from whowrote.errors import Refusal

FIELDS = ("headline", "subheading", "opening", "body", "task", "words", "layout", "language")
ALIKE_FOR_MANY = {"words", "layout", "language"}
PLACEHOLDER = re.compile(r"\{([^{}\n]+)\}")

BODY_ONLY = "Reply with the text alone, as plain prose, with no title, list or comment."
FOR_NEWS = {
    Way.HEADLINE: "Write the body of a news article in {language}, about {words} words long. "
    + BODY_ONLY
    + "\n\nHeadline: {headline}\n{subheading}",
    Way.OPENING: "Continue this text in {language} for about {words} words, without repeating it. "
    + BODY_ONLY
    + "\n\n{opening}",
    Way.REWRITE: "Rewrite this text in {language} in your own words, about {words} words long. "
    + BODY_ONLY
    + "\n\n{body}",
    Way.POLISH: "Polish this text in {language}: improve its wording, and keep what it says and its length. "
    + BODY_ONLY
    + "\n\n{body}",
    Way.TASK: "{task}\n\nAnswer in {language}, in about {words} words. " + BODY_ONLY,
}
FOR_CODE = {
    Way.HEADLINE: "Write program code of about {layout} for this: {headline}\n{subheading}",
    Way.OPENING: "Complete this code with about {layout}. Reply with the whole of it, and start with these lines "
    "unchanged.\n\n{opening}",
    Way.REWRITE: "Write this code again in your own way, in about {layout}, so that it does the same.\n\n{body}",
    Way.POLISH: "Polish this code, so that it reads better and does the same.\n\n{body}",
    Way.TASK: "{task}\n\nSolve this in about {layout} of code.",
}
NOUNS = {PROSE: "text", SHORT: "short text", VERSE: "poem", DIALOGUE: "dialogue"}
LEADS = {Way.HEADLINE: "{headline}\n{subheading}\n\n", Way.OPENING: "{opening}", Way.TASK: "{task}\n\n"}
"""For a model that only continues text."""


def template_for(way: Way, kind: Kind, chat: bool) -> str:
    if way is Way.BOUNDARY:
        way = Way.OPENING
    if not chat:
        if way not in LEADS:
            raise Refusal("This model only continues text. Rewriting needs one that follows instructions.")
        return LEADS[way]
    if kind is NEWS:
        return FOR_NEWS[way]
    if kind is CODE:
        return "Reply with code alone, and no explanation. " + FOR_CODE[way]

    noun = NOUNS[kind]
    size = "about {words} words in {layout}"
    alone = "Reply with that alone, with no title, Markdown or comment."
    return {
        Way.HEADLINE: f"Write a {noun} in {{language}}: {size}. {alone}\n\nTitle: {{headline}}\n{{subheading}}",
        Way.OPENING: f"Continue this {noun} in {{language}}, without repeating it: {size}. {alone}\n\n{{opening}}",
        Way.REWRITE: f"Rewrite this {noun} in {{language}} in your own words: {size}. {alone}\n\n{{body}}",
        Way.POLISH: f"Polish this {noun} in {{language}}: improve its wording, and keep what it says, its length "
        f"and its layout. {alone}\n\n{{body}}",
        Way.TASK: f"{{task}}\n\nAnswer with a {noun} in {{language}}: {size}. {alone}",
    }[way]


def as_lead(opening: str, kind: Kind) -> str:
    """Tokenizers join a space to the next word, and in code a line break to the next indentation."""
    return opening.rstrip() if kind is CODE else opening.rstrip(" ")


def describe_layout(layout: Layout, kind: Kind) -> str:
    lines = len(layout.words)
    if kind is VERSE:
        return f"{_counted(lines, 'line')} and {_counted(layout.stanzas, 'stanza')}"
    if kind is DIALOGUE:
        return f"{_counted(lines, 'turn')}, each on a line that starts with its speaker and a colon"
    return _counted(lines, "line" if kind is CODE else "paragraph")


def fields_in(template: str) -> set[str]:
    return set(PLACEHOLDER.findall(template))


def check_template(template: str, attributes: Collection[str]) -> None:
    known = [*FIELDS, *sorted(set(attributes) - set(FIELDS))]
    listed = ", ".join(f"{{{name}}}" for name in known)
    used = fields_in(template)
    # Other braces, as in JSON, are only text.
    if unknown := [name for name in used - set(known) if re.fullmatch(r"\w+", name)]:
        raise Refusal(f"The template has {{{min(unknown)}}}, which is not a field. There are {listed}.")
    if not used & set(known) - ALIKE_FOR_MANY:
        raise Refusal(
            f"The template uses nothing from the article, so every prompt would be alike. There are {listed}."
        )


def way_of(template: str, asked: str) -> Way:
    """A template says what the model gets. `asked` settles what is left open."""
    used = fields_in(template)
    if "opening" in used:
        return Way.BOUNDARY if asked == Way.BOUNDARY else Way.OPENING
    if asked == Way.BOUNDARY:
        raise Refusal("To take over at a boundary, the model needs {opening} in the template.")
    if "body" in used:
        return Way.POLISH if asked == Way.POLISH else Way.REWRITE
    return Way.HEADLINE if used & {"headline", "subheading"} else Way.TASK


def fill(template: str, fields: Mapping[str, str]) -> str:
    """In one pass, so that braces inside an article stay text."""
    return PLACEHOLDER.sub(lambda found: fields.get(found[1], found[0]), template)


def _counted(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count} {thing}s"
