"""Agreement between judges, and among participants."""

from math import comb

import numpy as np


def cross_table(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Two judges' yes (1) and no (0), counted with yes first. A half falls half in each row or column."""
    return np.array([first, 1.0 - first]) @ np.array([second, 1.0 - second]).T


def cohen_kappa(first: np.ndarray, second: np.ndarray) -> float | None:
    """None where both always give one and the same verdict, so that chance explains everything."""
    # scikit-learn takes most of a second to import, and a process that shows no results does not need it.
    from sklearn.metrics import cohen_kappa_score

    (both_yes, first_only), (second_only, both_no) = cross_table(first, second)
    if len(first) in (both_yes, both_no):
        return None
    weights = [both_yes, first_only, second_only, both_no]
    return float(cohen_kappa_score([1, 1, 0, 0], [1, 0, 1, 0], sample_weight=weights))


def fleiss_kappa(machine_votes: np.ndarray, votes: np.ndarray) -> float | None:
    """Over the articles with at least two votes, which may have different numbers of them.

    That is why it is written out: scikit-learn has none, and statsmodels' needs the same number for every article.
    """
    yes, total = machine_votes[votes > 1], votes[votes > 1]
    if not 0 < yes.sum() < total.sum():
        return None

    no = total - yes
    agreeing = (yes * (yes - 1) + no * (no - 1)) / (total * (total - 1))
    share = yes.sum() / total.sum()
    chance = share**2 + (1 - share) ** 2
    return float((agreeing.mean() - chance) / (1 - chance))


def crowd_is_right(right_votes: np.ndarray, votes: np.ndarray, size: int) -> np.ndarray:
    """For each article, the exact chance that most of `size` of its judges, drawn at random, are right."""
    tallies, tally_of_article = np.unique(
        np.column_stack([votes, right_votes]).astype(int), axis=0, return_inverse=True
    )
    majorities = range(size // 2 + 1, size + 1)
    chances = []
    for total, right in tallies.tolist():
        right_crowds = sum(comb(right, most) * comb(total - right, size - most) for most in majorities)
        chances.append(right_crowds / comb(total, size))
    return np.array(chances)[tally_of_article]
