"""Who is fitted on what, so that no score comes from a fit that saw its story."""

import random
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

FOLDS = 5

Fold = tuple[np.ndarray, np.ndarray]
"""The indices to fit on, and the indices to score."""


def link(marks: Sequence[Sequence[Hashable]]) -> np.ndarray:
    """A group per text. Texts that share a mark, such as their story or their body, are one group."""
    nodes: dict[Hashable, int] = {}
    edges = [(text, len(marks) + nodes.setdefault(mark, len(nodes))) for text, own in enumerate(marks) for mark in own]
    size = len(marks) + len(nodes)
    graph = coo_array((np.ones(len(edges)), tuple(np.array(edges).T)), shape=(size, size))
    return connected_components(graph, directed=False)[1][: len(marks)]


def story_folds(is_machine: np.ndarray, stories: np.ndarray, seed: int, count: int = FOLDS) -> Iterator[Fold]:
    """Stories are dealt out in turn: human-only, mixed, then machine-only, so each class spreads evenly."""
    with_human, with_machine = set(stories[~is_machine].tolist()), set(stories[is_machine].tolist())
    order = sorted(with_human | with_machine)
    random.Random(seed).shuffle(order)
    order.sort(key=lambda story: (story in with_machine) - (story in with_human))
    fold_of = {story: place % count for place, story in enumerate(order)}
    folds = np.array([fold_of[story] for story in stories.tolist()])
    for fold in np.unique(folds):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def stories_per_class(is_machine: np.ndarray, stories: np.ndarray) -> tuple[int, int]:
    return len(set(stories[~is_machine].tolist())), len(set(stories[is_machine].tolist()))
