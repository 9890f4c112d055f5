"""The marks of form that the audit counts, in the kinds of text where they say nothing of content or style."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from whowrote.articles.text import marks
from whowrote.articles.text.fixes import Fix
from whowrote.articles.text.kinds import CODE, DIALOGUE, NEWS, PROSE, SHORT, VERSE, Kind
from whowrote.articles.text.recipe import Text
from whowrote.articles.text.sentences import is_finished
from whowrote.articles.text.units import parse_python, unwrapped

LONG_PROSE = (NEWS, PROSE)
WORDS = (*LONG_PROSE, SHORT, VERSE, DIALOGUE)
ALL = (*WORDS, CODE)


class Cue(NamedTuple):
    name: str
    test: Callable[[Text], object]
    fix: Fix
    kinds: Collection[Kind]


CUES = [
    Cue("line breaks", lambda t: "\n" in t.body, Fix.LINE_BREAKS, (NEWS,)),
    Cue("line breaks", lambda t: "\n" in unwrapped(t.body, PROSE), Fix.LINE_BREAKS, (PROSE, SHORT)),
    Cue("wrapped lines", lambda t: unwrapped(t.body, PROSE) != t.body, Fix.WRAPPED_LINES, (PROSE, SHORT)),
    Cue("a single line", lambda t: "\n" not in t.body, Fix.SINGLE_LINES, (VERSE, DIALOGUE, CODE)),
    Cue("curly quotes", lambda t: marks.CURLY_QUOTES.search(t.body), Fix.CURLY_QUOTES, WORDS),
    Cue("angle quotes", lambda t: marks.ANGLE_QUOTES.search(t.body), Fix.ANGLE_QUOTES, WORDS),
    Cue("long dashes", lambda t: marks.LONG_DASHES.search(t.body), Fix.LONG_DASHES, WORDS),
    Cue("ellipsis character", lambda t: marks.ELLIPSIS.search(t.body), Fix.ELLIPSES, WORDS),
    Cue("line breaks written as \\n", lambda t: marks.ESCAPED_BREAK.search(t.body), Fix.ESCAPED_BREAKS, WORDS),
    Cue("space before a stop or comma", lambda t: marks.SPACED_STOP.search(t.body), Fix.SPACED_STOPS, WORDS),
    Cue("no space after a stop", lambda t: marks.UNSPACED_STOP.search(t.body), Fix.UNSPACED_STOPS, WORDS),
    Cue("one letter case", lambda t: marks.has_one_case(t.body), Fix.LETTER_CASE, WORDS),
    Cue("Markdown", lambda t: marks.has_markdown(t.body), Fix.MARKDOWN, WORDS),
    Cue("Markdown's fences", lambda t: marks.FENCED.search(t.body), Fix.FENCES, (CODE,)),
    Cue("tabs", lambda t: "\n\t" in t.body, Fix.TABS, (CODE,)),
    Cue("not valid Python", lambda t: not parse_python(t.body), Fix.BROKEN_PROGRAMS, (CODE,)),
    Cue("broken characters", lambda t: marks.is_broken(t.body), Fix.BROKEN_CHARACTERS, WORDS),
    Cue("unfinished last sentence", lambda t: not is_finished(t.body), Fix.UNFINISHED_SENTENCES, LONG_PROSE),
    Cue("a full stop at the end", lambda t: marks.FINAL_STOP.search(t.body), Fix.FINAL_STOPS, (SHORT,)),
    Cue(
        "chatbot preamble",
        lambda t: marks.PREAMBLE.match(t.body) or marks.SIGN_OFF.search(t.body),
        Fix.PREAMBLES,
        WORDS,
    ),
    Cue("model's reasoning", lambda t: marks.REASONING.match(t.body), Fix.REASONING, ALL),
    Cue("special tokens", lambda t: marks.SPECIAL_TOKEN.search(t.body), Fix.SPECIAL_TOKENS, ALL),
    Cue("refusal", lambda t: marks.REFUSAL.match(t.body), Fix.REFUSALS, ALL),
    Cue("dateline", lambda t: marks.DATELINE.match(t.body) or marks.AGENCY.search(t.body), Fix.DATELINES, LONG_PROSE),
    Cue("echoed headline", lambda t: marks.echo_length(t.body, t.headline), Fix.ECHOED_HEADLINES, WORDS),
    Cue("an opening marked as given", lambda t: t.given, Fix.OPENINGS, WORDS),
    Cue("an opening marked as given", lambda t: t.given, Fix.UNMARKED, (CODE,)),
    Cue("headline", lambda t: t.headline, Fix.HEADLINES, ALL),
    Cue("subheading", lambda t: t.subheading, Fix.SUBHEADINGS, ALL),
]
