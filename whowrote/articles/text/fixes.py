"""The audit's fixes. Each changes one cue and nothing else, in both classes alike, after the rest of the recipe."""

from collections.abc import Callable, Collection
from enum import StrEnum
from typing import NamedTuple

import regex

from whowrote.articles.text import marks, units
from whowrote.articles.text.kinds import NEWS, Kind, Unit
from whowrote.articles.text.sentences import is_finished, sentence_ends, sentences


class Fix(StrEnum):
    """Its value is stored with the pool, and is its name on the command line."""

    REASONING = "reasoning"
    SPECIAL_TOKENS = "special-tokens"
    BROKEN_CHARACTERS = "broken-characters"
    ESCAPED_BREAKS = "escaped-breaks"
    MARKDOWN = "markdown"
    FENCES = "fences"
    PREAMBLES = "preambles"
    ECHOED_HEADLINES = "echoed-headlines"
    DATELINES = "datelines"
    WRAPPED_LINES = "wrapped-lines"
    LINE_BREAKS = "line-breaks"
    CURLY_QUOTES = "curly-quotes"
    ANGLE_QUOTES = "angle-quotes"
    LONG_DASHES = "long-dashes"
    ELLIPSES = "ellipses"
    SPACED_STOPS = "spaced-stops"
    UNSPACED_STOPS = "unspaced-stops"
    UNFINISHED_SENTENCES = "unfinished-sentences"
    FINAL_STOPS = "final-stops"
    TABS = "tabs"
    OPENINGS = "openings"
    FIRST_SENTENCES = "first-sentences"
    LAST_SENTENCES = "last-sentences"
    LETTER_CASE = "letter-case"
    LENGTHS = "lengths"
    HEADLINES = "headlines"
    SUBHEADINGS = "subheadings"
    REFUSALS = "refusals"
    SINGLE_LINES = "single-lines"
    UNMARKED = "unmarked"
    BROKEN_PROGRAMS = "broken-programs"
    COPIES = "copies"
    DUPLICATES = "duplicates"
    SPLITS = "splits"

    @property
    def does(self) -> str:
        return WHAT_EACH_DOES[self]


WHAT_EACH_DOES = {
    Fix.REASONING: "Remove a model's reasoning",
    Fix.SPECIAL_TOKENS: "Remove special tokens",
    Fix.BROKEN_CHARACTERS: "Mend broken characters",
    Fix.ESCAPED_BREAKS: "Put a space for each \\n",
    Fix.MARKDOWN: "Remove Markdown",
    Fix.FENCES: "Keep only the code between Markdown's fences",
    Fix.PREAMBLES: "Remove a chatbot's preamble and sign-off",
    Fix.ECHOED_HEADLINES: "Remove a headline that the text repeats",
    Fix.DATELINES: "Remove datelines and agency credits",
    Fix.WRAPPED_LINES: "Join lines that were only wrapped",
    Fix.LINE_BREAKS: "Make each text one paragraph",
    Fix.CURLY_QUOTES: "Straighten curly quotes",
    Fix.ANGLE_QUOTES: "Straighten angle quotes",
    Fix.LONG_DASHES: "Put hyphens for long dashes",
    Fix.ELLIPSES: "Put three stops for an ellipsis",
    Fix.SPACED_STOPS: "Remove the space before a stop or comma",
    Fix.UNSPACED_STOPS: "Put a space after each stop",
    Fix.UNFINISHED_SENTENCES: "Remove an unfinished last sentence",
    Fix.FINAL_STOPS: "Remove the full stop at the end of every text",
    Fix.TABS: "Indent with four spaces for each tab",
    Fix.OPENINGS: "Remove the opening of every text",
    Fix.FIRST_SENTENCES: "Remove the first sentence of every text",
    Fix.LAST_SENTENCES: "Remove the last sentence of every text",
    Fix.LETTER_CASE: "Put every text in small letters",
    Fix.LENGTHS: "Cut the longer class to the lengths of the shorter",
    Fix.HEADLINES: "Show participants no headlines",
    Fix.SUBHEADINGS: "Show participants no subheadings",
    Fix.REFUSALS: "Leave out refusals",
    Fix.SINGLE_LINES: "Leave out texts of a single line",
    Fix.UNMARKED: "Leave out machine texts without a marked opening",
    Fix.BROKEN_PROGRAMS: "Leave out programs that do not parse as Python",
    Fix.COPIES: "Leave out machine texts that copy a human text",
    Fix.DUPLICATES: "Leave out duplicates",
    Fix.SPLITS: "Move each story into the earliest of its splits",
}
LINE_BREAK = regex.compile(r"(?<!\s)\s*\n\s*")
INDENTATION = regex.compile(r"^[ \t]+", regex.M)


class Body(NamedTuple):
    text: str
    headline: str
    language: str
    kind: Kind = NEWS

    def sentences(self) -> list[str]:
        return sentences(self.text, self.language)


def _without_unfinished_sentence(body: Body) -> str:
    if is_finished(body.text):
        return body.text
    # Outside news, a text may well have no sentence end at all.
    whole = len(body.text) if body.kind.as_written else 0
    return body.text[: max(sentence_ends(body.text, body.language), default=whole)]


REWORDINGS: dict[Fix, Callable[[Body], str]] = {
    Fix.REASONING: lambda body: marks.REASONING.sub("", body.text),
    Fix.SPECIAL_TOKENS: lambda body: marks.SPECIAL_TOKEN.sub("", body.text),
    Fix.BROKEN_CHARACTERS: lambda body: marks.with_whole_characters(body.text),
    Fix.ESCAPED_BREAKS: lambda body: regex.sub(rf" *(?:{marks.ESCAPED_BREAK.pattern} *)+", " ", body.text),
    Fix.MARKDOWN: lambda body: marks.without_markdown(body.text),
    Fix.FENCES: lambda body: marks.without_fence(body.text),
    Fix.PREAMBLES: lambda body: marks.SIGN_OFF.sub("", marks.PREAMBLE.sub("", body.text)),
    Fix.ECHOED_HEADLINES: lambda body: body.text[marks.echo_length(body.text, body.headline) :],
    Fix.DATELINES: lambda body: marks.AGENCY.sub("", marks.DATELINE.sub("", body.text)),
    Fix.WRAPPED_LINES: lambda body: units.unwrapped(body.text, body.kind),
    Fix.LINE_BREAKS: lambda body: LINE_BREAK.sub(" ", body.text),
    Fix.CURLY_QUOTES: lambda body: marks.with_straight_quotes(body.text),
    Fix.ANGLE_QUOTES: lambda body: marks.ANGLE_QUOTES.sub('"', body.text),
    Fix.LONG_DASHES: lambda body: marks.with_short_dashes(body.text),
    Fix.ELLIPSES: lambda body: marks.ELLIPSIS.sub("...", body.text),
    Fix.SPACED_STOPS: lambda body: marks.SPACED_STOP.sub(r"\1", body.text),
    Fix.UNSPACED_STOPS: lambda body: marks.UNSPACED_STOP.sub(" ", body.text),
    Fix.UNFINISHED_SENTENCES: _without_unfinished_sentence,
    Fix.FINAL_STOPS: lambda body: marks.FINAL_STOP.sub("", body.text),
    Fix.TABS: lambda body: INDENTATION.sub(lambda found: found[0].expandtabs(4), body.text),
    # From every text: were it only from those with the stock phrase, one class would begin in mid-story.
    Fix.FIRST_SENTENCES: lambda body: "".join(body.sentences()[1:]),
    Fix.LAST_SENTENCES: lambda body: "".join(body.sentences()[:-1]),
    Fix.LETTER_CASE: lambda body: body.text.lower(),
}
"""The fixes that work on one text at a time, in the order in which they are applied."""


def reworded(body: Body, fixes: Collection[str]) -> str:
    for fix, reword in REWORDINGS.items():
        if fix in fixes:
            text = reword(body)
            body = body._replace(text=text.strip() if body.kind.unit is Unit.SENTENCE else units.trimmed(text))
    return body.text
