"""Altered copies of a text, as someone who wants to slip past a detector would make them."""

import random
from collections.abc import Callable

TYPO_RATE = 0.02
LOOK_ALIKE_RATE = 0.1
LATIN, CYRILLIC = "aceopxyABCEHKMOPTX", "асеорхуАВСЕНКМОРТХ"
LOOK_ALIKES = dict(zip(LATIN + CYRILLIC, CYRILLIC + LATIN, strict=True))


def shortened(text: str, chance: random.Random) -> str:
    """The first third."""
    start = text[: len(text) // 3 + 1]
    return start.rpartition(" ")[0] or start


def with_typos(text: str, chance: random.Random) -> str:
    """One letter in fifty is dropped, doubled or swapped with the next."""
    letters = list(text)
    for place in range(len(letters) - 1):
        here, following = letters[place : place + 2]
        if here.isalpha() and chance.random() < TYPO_RATE:
            letters[place : place + 2] = chance.choice([("", following), (here * 2, following), (following, here)])
    return "".join(letters)


def with_look_alikes(text: str, chance: random.Random) -> str:
    """One in ten of the letters that Latin and Cyrillic share is taken from the other script."""
    return "".join(LOOK_ALIKES.get(letter, letter) if chance.random() < LOOK_ALIKE_RATE else letter for letter in text)


ALTERATIONS: dict[str, Callable[[str, random.Random], str]] = {
    "shortened": shortened,
    "typos": with_typos,
    "look-alike letters": with_look_alikes,
}
