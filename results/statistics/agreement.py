"""Agreement between judges, and among participants."""

from math import comb

import numpy as np


def cross_table(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Two judges' yes (1) and no (0), counted with yes first. A half falls half in each row or column."""
    return np.array([first, 1.0 - first]) @ np.array([second, 1.0 - second]).T


def cohen_kappa(first: np.ndarray, second: np.ndarray) -> float | None:
    """None where both always give one and the same verdict, so that chance explains everything."""
    shares = cross_table(first, second) / len(first)
    chance = shares.sum(axis=0) @ shares.sum(axis=1)
    return float((np.trace(shares) - chance) / (1 - chance)) if chance < 1 else None


def fleiss_kappa(machine_votes: np.ndarray, votes: np.ndarray) -> float | None:
    """Over the articles with at least two votes, which may have different numbers of them."""
    yes, total = machine_votes[votes > 1], votes[votes > 1]
    if not 0 < yes.sum() < total.sum():
        return None
    agreeing = (yes * (yes - 1) + (total - yes) * (total - yes - 1)) / (total * (total - 1))
    share = yes.sum() / total.sum()
    chance = share**2 + (1 - share) ** 2
    return float((agreeing.mean() - chance) / (1 - chance))


def crowd_is_right(right_votes: np.ndarray, votes: np.ndarray, size: int) -> np.ndarray:
    """For each article, the exact chance that most of `size` of its judges, drawn at random, are right."""
    kinds, inverse = np.unique(np.column_stack([votes, right_votes]).astype(int), axis=0, return_inverse=True)
    most = range(size // 2 + 1, size + 1)
    chances = [sum(comb(r, k) * comb(n - r, size - k) for k in most) / comb(n, size) for n, r in kinds.tolist()]
    return np.array(chances)[inverse]
