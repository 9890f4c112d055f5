"""A text's token probabilities under a language model, summed up in a fixed number of figures."""

from collections.abc import Iterator, Sequence
from typing import SupportsFloat

import numpy as np

from detectors.methods.zero_shot import Reading

RANKS = (1, 3, 10, 50, 200, 1000)
MASSES = (0.5, 0.8, 0.9, 0.95, 0.99)
ENTROPY_STEPS = (1, 2.5, 4, 5.5)
PUNCTUATION, NUMBER, WORD_PART, CAPITALISED, WORD = KINDS = range(5)


def token_statistics(reading: Reading, pieces: Sequence[str]) -> list[float]:
    """`pieces` is the text of each token."""
    per_character = reading["log_prob"].sum() / max(1, sum(map(len, pieces)))
    return [float(value) for value in (per_character, *_overall(reading), *_by_kind(reading, pieces))]


def _overall(reading: Reading) -> Iterator[SupportsFloat]:
    log_p = reading["log_prob"]
    entropy = -reading["expected"]
    log_rank = np.log(reading["rank"])
    excess = log_p + entropy

    for values in (log_p, excess, excess / np.sqrt(reading["variance"] + 0.1), log_rank, entropy):
        yield from (values.mean(), values.std())
    yield excess.sum() / np.sqrt(reading["variance"].sum() + 1e-9)
    yield from (reading["best"].mean(), np.mean(reading["best"] - log_p), reading["mass_above"].mean())
    yield -log_p.sum() / (log_rank.sum() + 1)
    yield from (*np.quantile(log_p, [0.02, 0.1, 0.25, 0.5, 0.75]), *np.quantile(log_rank, [0.9, 0.98]))

    # Top-k and top-p sampling leave the tail of the distribution unused.
    yield from (np.mean(reading["rank"] <= rank) for rank in RANKS)
    yield from (np.mean(reading["mass_above"] > mass) for mass in MASSES)

    bands = np.digitize(entropy, ENTROPY_STEPS)
    yield from (_mean(excess, bands == band) for band in range(len(ENTROPY_STEPS) + 1))
    thirds = 3 * np.arange(len(log_p)) // len(log_p)
    yield from (_mean(values, thirds == third) for third in range(3) for values in (log_p, excess))

    centred = log_p - log_p.mean()
    yield from (
        np.abs(np.diff(log_p)).sum() / len(log_p),
        centred[1:] @ centred[:-1] / (centred @ centred + 1e-6),
    )


def _by_kind(reading: Reading, pieces: Sequence[str]) -> Iterator[SupportsFloat]:
    """People bring up new names and numbers more freely than models do, and repeat them more faithfully."""
    kinds = np.array([_kind(piece) for piece in pieces])
    repeated = _is_repeat(pieces)
    pairs = _is_repeat([before + piece for before, piece in zip(["", *pieces], pieces, strict=False)])
    groups = [
        repeated,
        ~repeated,
        pairs,
        *((kinds == kind) & side for kind in KINDS for side in (repeated, ~repeated)),
    ]
    for group in groups:
        yield from (
            group.mean(),
            _mean(reading["log_prob"], group),
            _mean(reading["log_prob"] - reading["expected"], group),
        )


def _kind(piece: str) -> int:
    first = piece.strip()[:1]
    if not first.isalnum():
        return PUNCTUATION
    if first.isdigit():
        return NUMBER
    if not piece[0].isspace():
        return WORD_PART
    return CAPITALISED if first.isupper() else WORD


def _is_repeat(pieces: Sequence[str]) -> np.ndarray:
    first_place: dict[str, int] = {}
    return np.array([first_place.setdefault(piece, place) != place for place, piece in enumerate(pieces)])


def _mean(values: np.ndarray, chosen: np.ndarray) -> float:
    """Pulled towards zero where there are few."""
    return float(values[chosen].sum() / (chosen.sum() + 2))
