"""Following a place in a text through the changes that are made to it."""

from difflib import SequenceMatcher

import regex

WORD = regex.compile(r"\w+")
CONTEXT_WORDS = 200
"""Beyond the place. Comparing the whole of a long text would take minutes."""


def place_after(before: str, place: int, after: str) -> int:
    """How many characters of `after` stem from the first `place` characters of `before`."""
    if after.startswith(before[:place]):
        return place
    old, new = list(WORD.finditer(before)), list(WORD.finditer(after))
    first_part = sum(1 for word in old if word.start() < place)
    reach = first_part + CONTEXT_WORDS
    old_words, new_words = ([word[0].casefold() for word in words[:reach]] for words in (old, new))
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=False)

    surviving = 0
    for old_start, new_start, size in matcher.get_matching_blocks():
        if old_start < first_part and size:
            surviving = new_start + min(size, first_part - old_start)
    if surviving in (0, len(new)):
        return len(after) if surviving else 0
    previous, following = new[surviving - 1], new[surviving]
    # A mark after the last space, such as an opening quote, belongs to the word that follows.
    spaces = [index for index in range(previous.end(), following.start()) if after[index].isspace()]
    return spaces[-1] + 1 if spaces else following.start()
