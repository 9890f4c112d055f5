"""Counting words, and cutting at the end of a sentence."""

import math
from collections.abc import Iterator

import regex
import sentencex

# Scripts written without spaces, and about how many of their characters make a word.
DENSE = r"\p{Han}\p{Hiragana}\p{Katakana}"
RUNNING = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = [(regex.compile(f"[{DENSE}]"), 2), (regex.compile(f"[{RUNNING}]"), 4)]
ANY_UNSPACED = regex.compile(f"[{DENSE}{RUNNING}]")
UNSPACED_RUN = regex.compile(rf"[{DENSE}{RUNNING}][{DENSE}{RUNNING}\p{{P}}\p{{Lm}}]*")
TOKEN = regex.compile(rf"[{DENSE}{RUNNING}]|[^\W{DENSE}{RUNNING}]+")
# Thai and Lao end a sentence with a space alone.
FINISHED = regex.compile(r"""(?r)[\p{Sentence_Terminal}…\p{Thai}\p{Lao}][\p{Quotation_Mark}\p{Pe}\s]*$""")
THAI_SPACE = regex.compile(r"(?<=[\p{Thai}\p{Lao}] )")


def count_words(text: str) -> int:
    if text.isascii() or not ANY_UNSPACED.search(text):
        return len(text.split())
    unspaced = sum(len(script.findall(text)) / per_word for script, per_word in UNSPACED)
    return len(UNSPACED_RUN.sub(" ", text).split()) + math.ceil(unspaced)


def tokens(text: str) -> list[str]:
    """Lower-case words without punctuation; single characters where a script has no spaces."""
    return TOKEN.findall(text.casefold())


def is_finished(text: str) -> bool:
    return bool(FINISHED.match(text))


def sentences(text: str, language: str) -> list[str]:
    """Pieces that join up to the text again."""
    pieces = sentencex.segment(language.partition("-")[0], text)
    return [part for piece in pieces for part in THAI_SPACE.split(piece) if part]


def split_opening(text: str, language: str, words: int) -> tuple[str, str]:
    """The first whole sentences that reach `words`, and the rest, which starts a sentence."""
    if words <= 0:
        return "", text
    end = next((end for end, count in _ends(text, language) if count >= words), len(text))
    return text[:end].strip(), text[end:].strip()


def cut(text: str, language: str, least: int, most: int, aim: int | None = None) -> str | None:
    """The text up to the sentence end in the range that is nearest to `aim`, if there is one."""
    fitting = []
    for end, count in _ends(text, language):
        if count > most:
            break
        if count >= least:
            fitting.append((abs(count - (aim or most)), -end))
    return text[: -min(fitting)[1]].strip() if fitting else None


def _ends(text: str, language: str) -> Iterator[tuple[int, int]]:
    """Where each finished sentence ends, and the words up to there."""
    end = 0
    for sentence in sentences(text, language):
        end = text.index(sentence, end) + len(sentence)
        if is_finished(sentence):
            yield end, count_words(text[:end])
