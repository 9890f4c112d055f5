"""Where a text of each kind can be cut, and where its opening ends."""

import ast
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import regex

from whowrote.articles.text.kinds import Kind, Unit
from whowrote.articles.text.sentences import DENSE, RUNNING, count_words, is_finished, sentence_ends

LINE = regex.compile(r"\S(?:[^\r\n]*\S)?")
"""Without the white space around it."""
WORD = regex.compile(rf"[{DENSE}{RUNNING}]\p{{M}}*|[^\s{DENSE}{RUNNING}]+")
BEFORE_DEFINITION = regex.compile(r"\S(?=[^\S\n]*\n\s*\n(?!(?:else|elif|except|finally|end)\b)[^\s})\]])")
LEADING_EMPTY_LINES = regex.compile(r"\A\s*\n")
BEFORE_NEXT_LINE = regex.compile(r"^([^\S\n]*\S.*)\n(?=[^\S\n]*\S)", regex.M)
WRAPPED_LINE = 40
"""A shorter line is a heading or an item of a list, sooner than a wrapped one."""


class Span(NamedTuple):
    start: int
    end: int


def trimmed(text: str) -> str:
    """Without the white space around it, except the indentation of its first line."""
    return LEADING_EMPTY_LINES.sub("", text).rstrip()


def lines(text: str, kind: Kind) -> list[Span]:
    """Its paragraphs, verses, turns or lines of code."""
    return [Span(*line.span()) for line in LINE.finditer(unwrapped(text, kind))]


def unwrapped(text: str, kind: Kind) -> str:
    """Of the same length. Where prose mostly breaks its long lines in mid-sentence, only empty lines count."""
    if not (kind.as_written and kind.unit is Unit.SENTENCE):
        return text
    broken = [line for line in BEFORE_NEXT_LINE.findall(text) if len(line) >= WRAPPED_LINE]
    wrapped = sum(1 for line in broken if not is_finished(line))
    if not wrapped or 2 * wrapped < len(broken):
        return text
    return BEFORE_NEXT_LINE.sub(r"\1 ", text)


def ends(text: str, kind: Kind, language: str) -> Iterator[int]:
    """Where each sentence, line or definition ends. News must end on a finished sentence, and other kinds need not."""
    last = len(text.rstrip())
    if kind.unit is Unit.SENTENCE:
        found = sentence_ends(unwrapped(text, kind), language)
    elif kind.unit is Unit.LINE:
        found = (line.end for line in lines(text, kind))
    else:
        found = (match.end() for match in BEFORE_DEFINITION.finditer(text))
    end = 0
    for end in found:
        yield end
    if kind.as_written and end < last:
        yield last


def word_ends(text: str) -> list[int]:
    return [word.end() for word in WORD.finditer(text)]


def cut(text: str, kind: Kind, language: str, least: int, most: int, aim: int | None = None) -> str | None:
    """The text up to the end in the range of words that is nearest to `aim`, if there is one."""
    fitting = []
    for end in _cutting_places(text, kind, language):
        count = count_words(text[:end])
        if count > most:
            break
        if count >= least:
            fitting.append((abs(count - (aim or most)), -end))
    if not fitting:
        return None
    kept = text[: -min(fitting)[1]]
    return trimmed(kept) if kind.as_written else kept.strip()


def split_opening(text: str, kind: Kind, language: str, words: int) -> tuple[str, str]:
    """The first units that reach `words`, and the rest. The two join up to the text again."""
    if words <= 0:
        return "", text
    if kind.as_written:
        return split_at(text, kind, _short_opening_end(text, kind, language, words))
    reaching = (end for end in ends(text, kind, language) if count_words(text[:end]) >= words)
    return split_at(text, kind, next(reaching, len(text)))


def split_at(text: str, kind: Kind, end: int) -> tuple[str, str]:
    """The gap goes with the first part. Where lines matter, the next one keeps its indentation."""
    if not end:
        return "", text
    gap = text[end : len(text) - len(text[end:].lstrip())]
    if kind.unit is not Unit.SENTENCE and "\n" in gap:
        gap = gap[: gap.rindex("\n") + 1]
    return text[: end + len(gap)], text[end + len(gap) :]


def parse_python(text: str) -> ast.Module | None:
    """Nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _cutting_places(text: str, kind: Kind, language: str) -> Iterator[int]:
    """Its ends, or its words if it is prose with no sentence end."""
    if kind.as_written and kind.unit is Unit.SENTENCE and not any(sentence_ends(text, language)):
        return iter(word_ends(text))
    return ends(text, kind, language)


def _short_opening_end(text: str, kind: Kind, language: str, words: int) -> int:
    """At most half of the text, so that there is something left to judge. Of a function, all but its statements."""
    if kind.unit is Unit.DEFINITION and (end := function_head_end(text)):
        return end

    half = count_words(text) / 2
    places = (line.end for line in lines(text, kind)) if kind.unit is Unit.DEFINITION else ends(text, kind, language)
    chosen = 0
    for end in places:
        count = count_words(text[:end])
        if count > half:
            break
        chosen = end
        if count >= words:
            break
    if chosen:
        return chosen

    each_word = word_ends(text)
    taken = min(words, max(1, len(each_word) // 3))
    return each_word[taken - 1] if len(each_word) > 1 else 0


def function_head_end(text: str) -> int:
    """Where the signature and the docstring of the first Python function end. 0 if there is none."""
    module = parse_python(text)
    functions = [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)] if module else []
    if not functions:
        return 0
    function = min(functions, key=lambda node: node.lineno)
    statements = function.body[1:] if ast.get_docstring(function) is not None else function.body
    if not statements or statements[0].lineno == function.lineno:
        return 0
    head = text.split("\n")[: statements[0].lineno - 1]
    # A comment above the first statement is part of the work.
    while not head[-1].strip() or head[-1].lstrip().startswith("#"):
        head.pop()
    return len("\n".join(head).rstrip())
