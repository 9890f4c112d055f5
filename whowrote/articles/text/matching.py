"""Making a generated text match the length and the layout of its human text."""

import textwrap
from dataclasses import dataclass
from itertools import accumulate, islice

import regex

from whowrote.articles.text import units
from whowrote.articles.text.kinds import DIALOGUE, Kind, Unit
from whowrote.articles.text.sentences import count_words, is_finished, sentence_ends

STORED_LINE = regex.compile(r"(\s*)(\d+)")
DEFINITION = regex.compile(r"^(?:def|class|function|func|fn) (\w+)", regex.M)
TITLE_WORDS = 8
PLACES_TRIED = 20
"""For a cut that leaves a program which parses."""
LINES_OFF = 0.25
"""How far a poem or a dialogue may be from its human text's number of lines, in order to end on a sentence."""


@dataclass(frozen=True)
class Layout:
    """Stored as the text with each line's count of words in place of the line, and a stop if it ends in one."""

    gaps: tuple[str, ...]
    """The white space before each line."""
    words: tuple[int, ...]
    finished: bool

    @classmethod
    def of(cls, text: str, kind: Kind) -> "Layout":
        lines = units.lines(text, kind)
        previous_ends = [0, *(line.end for line in lines)]
        gaps = tuple(text[end : line.start] for end, line in zip(previous_ends, lines, strict=False))
        return cls(gaps, tuple(count_words(text[start:end]) for start, end in lines), is_finished(text))

    @classmethod
    def read(cls, stored: str) -> "Layout":
        lines = STORED_LINE.findall(stored)
        return cls(tuple(gap for gap, _ in lines), tuple(int(words) for _, words in lines), stored.endswith("."))

    def __str__(self) -> str:
        lines = "".join(f"{gap}{words}" for gap, words in zip(self.gaps, self.words, strict=True))
        return f"{lines}." if self.finished else lines

    @property
    def stanzas(self) -> int:
        return 1 + sum(1 for gap in self.gaps[1:] if gap.count("\n") > 1)

    def fill(self, lines: list[str]) -> str:
        """Lines beyond its own are set apart as its last one is."""
        further = self.gaps[-1] if len(self.gaps) > 1 else "\n"
        gaps = [*self.gaps, *(further for _ in lines[len(self.gaps) :])]
        return "".join(gap + line for gap, line in zip(gaps, lines, strict=False))


def matched(text: str, layout: Layout, kind: Kind, language: str, opening: str) -> str:
    """Only white space changes, and a heading and the end are cut. `opening` is what the text goes on from."""
    if not text.strip():
        return ""
    if kind.unit is Unit.DEFINITION:
        return _matched_code(text, layout, kind, language, opening)
    text = units.unwrapped(_without_heading(text, layout, kind, opening), kind)
    if kind.unit is Unit.LINE:
        return _matched_lines(text, layout, kind)
    return _matched_paragraphs(text.strip(), layout, kind, language)


def _matched_paragraphs(text: str, layout: Layout, kind: Kind, language: str) -> str:
    aim = sum(layout.words)
    stops = list(sentence_ends(text, language))
    if not stops:
        places = units.word_ends(text)
    elif layout.finished:
        places = stops
    else:
        places = [*stops, len(text)]
    text = text[: _by_nearness(text, places, aim)[0]]

    breaks = [line.end for line in units.lines(text, kind)][:-1]
    if len(breaks) != len(layout.words) - 1:
        inner = _words_before(text, [stop for stop in stops if stop < len(text)])
        scale = count_words(text) / aim
        wanted = accumulate(layout.words[:-1] if inner else ())
        breaks = sorted({min(inner, key=lambda stop: abs(inner[stop] - words * scale)) for words in wanted})
    paragraphs = (text[start:end] for start, end in zip([0, *breaks], [*breaks, len(text)], strict=True))
    return layout.fill([" ".join(paragraph.split()) for paragraph in paragraphs])


def _matched_lines(text: str, layout: Layout, kind: Kind) -> str:
    lines = [text[start:end] for start, end in units.lines(text, kind)]
    wanted = len(layout.words)
    near = [count for count in range(1, len(lines) + 1) if abs(count - wanted) <= LINES_OFF * wanted]
    whole = [count for count in near if is_finished(lines[count - 1])] if layout.finished else []
    return layout.fill(lines[: min(whole, key=lambda count: abs(count - wanted), default=wanted)])


def _matched_code(text: str, layout: Layout, kind: Kind, language: str, opening: str) -> str:
    if opening.endswith("\n") and layout.gaps[0] and not text[0].isspace():
        text = _indented_rest(text, layout.gaps[0], kind, language, opening)
    places = _by_nearness(text, list(units.ends(text, kind, language)), sum(layout.words))
    self_contained = (end for end in places if not _needs(text[:end], text[end:]))
    nearest = list(islice(self_contained, PLACES_TRIED))
    parsing = (end for end in nearest if units.parse_python(opening + text[:end]))
    return text[: next(parsing, nearest[0])] if nearest else ""


def _needs(kept: str, rest: str) -> bool:
    """Whether the code that is kept names something that the rest defines."""
    only_in_the_rest = set(DEFINITION.findall(rest)) - set(DEFINITION.findall(kept))
    return bool(only_in_the_rest & set(regex.findall(r"\w+", kept)))


def _without_heading(text: str, layout: Layout, kind: Kind, opening: str) -> str:
    """Without a title or a preamble in any language, unless the human text too starts with a short line set apart."""
    first, *rest = regex.split(r"\n\s*\n", text.strip(), maxsplit=1)
    if not rest or "\n" in first:
        return text
    is_preamble = first.rstrip().endswith((":", "："))
    if is_preamble and opening:
        return rest[0]

    is_short = count_words(first) <= TITLE_WORDS
    is_title = is_short and first.rstrip()[-1].isalnum() and kind is not DIALOGUE
    starts_so = len(layout.words) > 1 and layout.words[0] <= TITLE_WORDS and layout.gaps[1].count("\n") > 1
    return rest[0] if (is_preamble or is_title) and not (is_short and starts_so) else text


def _indented_rest(text: str, indentation: str, kind: Kind, language: str, opening: str) -> str:
    """Asked for a function's statements, a model may give them at the margin, or under its own copy of the head."""
    defined = DEFINITION.findall(text)
    if defined:
        is_the_same = defined[:1] == DEFINITION.findall(opening)[:1]
        return units.split_opening(text, kind, language, count_words(opening))[1] if is_the_same else ""
    whole = textwrap.indent(text, indentation)
    return whole if units.parse_python(opening + whole) else indentation + text


def _by_nearness(text: str, places: list[int], words: float) -> list[int]:
    """The places in the text, first the one that has nearest to that many words before it."""
    counts = _words_before(text, places)
    return sorted(places, key=lambda place: abs(counts[place] - words))


def _words_before(text: str, places: list[int]) -> dict[int, int]:
    pieces = (text[start:end] for start, end in zip([0, *places], places, strict=False))
    return dict(zip(places, accumulate(map(count_words, pieces)), strict=True))
