"""Which human text a machine text is a version of, where nobody has said so.

A text is the set of its first words and word pairs, each weighted by its rarity, log(texts / texts that have it).
Two texts are as alike as the cosine of those weights. A machine text's nearest human text stands out if it is
several times as alike as the fifth nearest, which shows how alike these texts are by chance.

Unrelated texts on one event can stand out too, so one match alone must be beyond doubt. Where many stand out,
the pool is made of versions, and a weak match is then taken too if its story has no better one.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from whowrote.articles.text.recipe import Text
from whowrote.articles.text.sentences import tokens

READ_CHARACTERS = 2500
BY_CHANCE_RANK = 5
COMMON = 50
"""What more texts than this have, and over two per source, is skipped, so that the work grows linearly."""
ROWS_AT_A_TIME = 2000
SHARE_OF_VERSIONS = 0.3


class Bar(NamedTuple):
    likeness: float
    times_chance: float


BEYOND_DOUBT = Bar(0.15, 5)
STANDS_OUT = Bar(0.06, 3.5)
WEAK = Bar(0.025, 1.5)


class Match(NamedTuple):
    machine: Text
    human: Text
    likeness: float
    by_chance: float

    def clears(self, bar: Bar) -> bool:
        return self.likeness >= max(bar.likeness, bar.times_chance * self.by_chance)


def recognised_stories(texts: Sequence[Text]) -> dict[str, str]:
    """By id, the story of each machine text whose own has no human text, as with a row number or no story at all."""
    humans = [text for text in texts if not text.is_machine]
    with_human = {text.story for text in humans}
    unmatched = [text for text in texts if text.story not in with_human]
    return {match.machine.key: match.human.story for match in find_versions(unmatched, humans)}


def find_versions(machines: Sequence[Text], humans: Sequence[Text]) -> list[Match]:
    """A match for each of the machine texts that is a version of one of the human texts."""
    if not (machines and humans):
        return []
    matches = list(_nearest(machines, humans))
    if sum(match.clears(STANDS_OUT) for match in matches) < max(2, SHARE_OF_VERSIONS * min(len(machines), len(humans))):
        return [match for match in matches if match.clears(BEYOND_DOUBT)]

    best_of_story = {match.human.story: match for match in sorted(matches, key=lambda match: match.likeness)}
    return [
        match
        for match in matches
        if match.clears(STANDS_OUT) or (match.clears(WEAK) and best_of_story[match.human.story] is match)
    ]


def _nearest(machines: Sequence[Text], humans: Sequence[Text]) -> Iterator[Match]:
    weights = _weights([*machines, *humans])
    of_humans = weights[len(machines) :].T.tocsr()
    for start in range(0, len(machines), ROWS_AT_A_TIME):
        some = machines[start : start + ROWS_AT_A_TIME]
        likeness = weights[start : start + len(some)] @ of_humans
        for machine, (first, last) in zip(some, pairwise(likeness.indptr), strict=True):
            if first < last:
                values, columns = likeness.data[first:last], likeness.indices[first:last]
                ranked = np.argsort(-values, kind="stable")
                by_chance = values[ranked[BY_CHANCE_RANK - 1]] if len(ranked) >= BY_CHANCE_RANK else 0
                yield Match(machine, humans[columns[ranked[0]]], float(values[ranked[0]]), float(by_chance))


def _weights(texts: Sequence[Text]) -> Any:
    """A sparse matrix with a row per text."""
    # scikit-learn takes most of a second to import, and a file that names its stories does not need it.
    from sklearn.feature_extraction.text import HashingVectorizer
    from sklearn.preprocessing import normalize

    vectorizer = HashingVectorizer(
        analyzer=_words_and_pairs, n_features=2**24, binary=True, norm=None, dtype=np.float32
    )
    weights = vectorizer.transform(texts)
    _, term, counts = np.unique(weights.indices, return_inverse=True, return_counts=True)
    holders = counts[term]
    weights.data = np.log((len(texts) + 1) / holders, dtype=np.float32)
    weights = normalize(weights)
    weights.data[holders > max(COMMON, 2 * len({text.source for text in texts}))] = 0
    weights.eliminate_zeros()
    return weights


def _words_and_pairs(text: Text) -> list[str]:
    whole = " ".join([text.headline, text.subheading, text.original or text.body])
    words = tokens(whole[:READ_CHARACTERS])
    return [*words, *map(" ".join, pairwise(words))]
