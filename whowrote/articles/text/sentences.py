"""Words and sentences, in any script."""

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


def sentence_ends(text: str, language: str) -> Iterator[int]:
    """Where each finished sentence ends, before the white space that follows it."""
    end = 0
    for sentence in sentences(text, language):
        start = text.index(sentence, end)
        end = start + len(sentence)
        if is_finished(sentence):
            yield start + len(sentence.rstrip())
