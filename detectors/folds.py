"""Who is fitted on what, so that no score comes from a fit that saw its story."""

import random
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import scipy

FOLDS = 5

Fold = tuple[np.ndarray, np.ndarray]
"""The indices to fit on, and the indices to score."""


def link(marks: Sequence[Sequence[Hashable]]) -> np.ndarray:
    """A group per text. Texts that share a mark, such as their story or their body, are one group."""
    nodes: dict[Hashable, int] = {}
    edges = []
    for text, text_marks in enumerate(marks):
        for mark in text_marks:
            node = nodes.setdefault(mark, len(marks) + len(nodes))
            edges.append((text, node))

    size = len(marks) + len(nodes)
    graph = scipy.sparse.coo_array((np.ones(len(edges)), tuple(np.array(edges).T)), shape=(size, size))
    _, groups = scipy.sparse.csgraph.connected_components(graph, directed=False)
    return groups[: len(marks)]


def story_folds(is_machine: np.ndarray, stories: np.ndarray, seed: int, count: int = FOLDS) -> Iterator[Fold]:
    """Stories are dealt out in turn: human-only, mixed, then machine-only, so each class spreads evenly."""
    with_human = set(stories[~is_machine].tolist())
    with_machine = set(stories[is_machine].tolist())
    shuffled = sorted(with_human | with_machine)
    random.Random(seed).shuffle(shuffled)
    kinds = (with_human - with_machine, with_human & with_machine, with_machine - with_human)
    order = [story for kind in kinds for story in shuffled if story in kind]

    fold_of = {story: place % count for place, story in enumerate(order)}
    folds = np.array([fold_of[story] for story in stories.tolist()])
    for fold in np.unique(folds):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def stories_per_class(is_machine: np.ndarray, stories: np.ndarray) -> tuple[int, int]:
    return len(set(stories[~is_machine].tolist())), len(set(stories[is_machine].tolist()))
