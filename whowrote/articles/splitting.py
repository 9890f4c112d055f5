"""Dividing a pool's stories among the splits."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F

from whowrote.articles.models import Pool
from whowrote.articles.text.audit import earliest_splits
from whowrote.errors import Refusal
from whowrote.options import option

IDS_PER_QUERY = 900


@dataclass(frozen=True)
class Shares:
    finetune: int = option(
        0, least=0, most=100, main=True, label="Fine-tune, %", help="Stories to tune a generator on."
    )
    train: int = option(0, least=0, most=100, main=True, label="Train, %", help="Stories to fit detectors on.")
    validation: int = option(
        0,
        least=0,
        most=100,
        main=True,
        label="Validation, %",
        help="Stories to check training on. The rest is the test.",
    )
    seed: int = option(0, help="The same seed gives the same split.")


def split_pool(pool: Pool, shares: Shares) -> str:
    ends = [
        shares.finetune,
        shares.finetune + shares.train,
        shares.finetune + shares.train + shares.validation,
    ]
    if ends[-1] > 100:
        raise Refusal(f"The shares add up to {ends[-1]}%, which is more than the pool.")

    tuned = tuned_stories(pool)
    classes = defaultdict(set)
    for text in pool.articles.texts():
        if text.story not in tuned:
            classes[text.story].add(None if text.left_out or not text.body else text.is_machine)
    strata = defaultdict(list)
    for story in sorted(classes):
        strata[frozenset(classes[story] - {None})].append(story)

    chosen = {}
    for kind, stories in strata.items():
        random.Random(shares.seed).shuffle(stories)
        for rank, story in enumerate(stories):
            passed = sum(100 * (rank + 0.5) >= end * len(stories) for end in ends)
            # Nothing can be tuned on a prompt or on a machine text.
            chosen[story] = ("finetune" if False in kind else "test", "train", "validation", "test")[passed]
    with transaction.atomic():
        pool.articles.exclude(former_split="").update(former_split="")
        move_stories(pool, chosen)

    counts = Counter(pool.articles.usable().values_list("split", flat=True))
    summary = "Articles by split: " + ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items())) + "."
    if tuned:
        summary += f" {len(tuned):,} stories stay in the fine-tune split, since a generator may have learnt them."
    return summary


def tuned_stories(pool: Pool) -> set[str]:
    return set(pool.articles.filter(tuned_on=True).values_list("story", flat=True))


@transaction.atomic
def move_stories(pool: Pool, splits: Mapping[str, str], *, undoable: bool = False) -> None:
    """A story that a generator has read can never leave the fine-tune split."""
    pool.lock()
    tuned = tuned_stories(pool)
    moved = defaultdict(list)
    for pk, story, split in pool.articles.values_list("pk", "story", "split"):
        wanted = "finetune" if story in tuned else splits.get(story)
        if story in splits and wanted != split:
            moved[wanted].append(pk)
    for wanted, ids in moved.items():
        for start in range(0, len(ids), IDS_PER_QUERY):
            articles = pool.articles.filter(pk__in=ids[start : start + IDS_PER_QUERY])
            articles.update(former_split=F("split") if undoable else "", split=wanted)


def join_splits(pool: Pool) -> None:
    move_stories(pool, earliest_splits(pool.articles.texts()), undoable=True)


def undo_joining(pool: Pool) -> None:
    joined = pool.articles.exclude(former_split="")
    joined.filter(tuned_on=False).update(split=F("former_split"))
    joined.update(former_split="")
