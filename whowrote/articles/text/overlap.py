"""Texts that repeat one another, found in time that grows with the number of texts."""

import heapq
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from whowrote.articles.text.sentences import tokens

RUN_WORDS = 5
NEAR_DUPLICATE = 0.7
"""The share of five-word runs that two near-duplicates have in common (Jaccard)."""
COPIED = 0.5
"""The share of a machine text's five-word runs that stand in a human text."""
SKETCH, BUCKET = 8, 20


def runs(text: str) -> set[int]:
    words = tokens(text)
    starts = range(max(1, len(words) - RUN_WORDS + 1))
    return {zlib.crc32(" ".join(words[i : i + RUN_WORDS]).encode()) for i in starts}


def duplicates(
    texts: Iterable[str], may_overlap: Callable[[int, int], bool] = lambda first, second: False
) -> dict[int, int]:
    """For each text that nearly repeats an earlier one, the index of that one."""
    kept: dict[int, set[int]] = {}
    buckets: dict[int, list[int]] = defaultdict(list)
    found = {}
    for index, text in enumerate(texts):
        text_runs = runs(text)
        # Two texts that share most of their runs almost surely share one of their smallest hashes.
        sketch = heapq.nsmallest(SKETCH, text_runs)
        rivals = sorted({other for key in sketch for other in buckets[key][-BUCKET:]})
        alike = (o for o in rivals if len(text_runs & kept[o]) >= NEAR_DUPLICATE * len(text_runs | kept[o]))
        twin = next((other for other in alike if not may_overlap(other, index)), None)
        if twin is None:
            kept[index] = text_runs
            for key in sketch:
                buckets[key].append(index)
        else:
            found[index] = twin
    return found


def is_copied(text: str, sources: Sequence[set[int]]) -> bool:
    text_runs = runs(text)
    return any(len(text_runs & source) >= COPIED * len(text_runs) for source in sources)


def overlapping(texts: Iterable[str], known: Iterable[str]) -> list[bool]:
    """For each text, whether it and one of the known texts share half of the shorter one, as a cut copy does."""
    sizes, holders = [], defaultdict(list)
    for index, text_runs in enumerate(map(runs, known)):
        sizes.append(len(text_runs))
        for run in text_runs:
            holders[run].append(index)
    found = []
    for text_runs in map(runs, texts):
        shared = Counter(index for run in text_runs for index in holders.get(run, [])[:BUCKET])
        found.append(any(count >= COPIED * min(len(text_runs), sizes[index]) for index, count in shared.items()))
    return found
