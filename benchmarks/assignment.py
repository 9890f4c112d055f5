"""Finishers until every article has 20 judgments, under 20% drop-out. 120 is perfect. Under a minute."""

from statistics import fmean

from benchmarks.setting import table

# isort: split
from tests.experiments.simulation import finishers_until_covered

PATTERNS = {
    "one arrival every 4 minutes": (False, 5),
    "120 at once, a place refilled after 5 minutes": (True, 5),
    "the same, after 2 minutes": (True, 2),
    "the same, in the instant of leaving": (True, 0),
}


def mean(at_once, minutes, rotate):
    counts = (finishers_until_covered(seed, at_once, refill_minutes=minutes, rotate=rotate) for seed in range(40))
    return f"{fmean(counts):.1f}"


if __name__ == "__main__":
    rows = ((name, mean(*pattern, False), mean(*pattern, True)) for name, pattern in PATTERNS.items())
    table("Mean of 40 seeds", ["arrivals", "whowrote", "rotating lists"], rows)
