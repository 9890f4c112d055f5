"""Dividing a pool's stories among the splits."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F

from whowrote.articles.models import Pool
from whowrote.articles.sources import MACHINE
from whowrote.articles.text.audit import earliest_splits
from whowrote.articles.text.recipe import HUMAN, Text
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
    total = shares.finetune + shares.train + shares.validation
    if total > 100:
        raise Refusal(f"The shares add up to {total}%, which is more than the pool.")

    tuned = tuned_stories(pool)
    chosen = {}
    for classes, stories in _strata(text for text in pool.articles.texts() if text.story not in tuned).items():
        random.Random(shares.seed).shuffle(stories)
        for rank, story in enumerate(stories):
            split = _split_at(rank, len(stories), shares)
            # Nothing can be tuned on a prompt or on a machine text.
            chosen[story] = "test" if split == "finetune" and HUMAN not in classes else split

    with transaction.atomic():
        pool.articles.exclude(former_split="").update(former_split="")
        move_stories(pool, chosen)

    counts = Counter(pool.articles.usable().values_list("split", flat=True))
    summary = "Articles by split: " + ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items())) + "."
    if tuned:
        summary += f" {len(tuned):,} stories stay in the fine-tune split, since a generator may have learnt them."
    return summary


def _strata(texts: Iterable[Text]) -> dict[frozenset[str], list[str]]:
    """Stories in order of name, by the classes in which they have a usable text."""
    classes: dict[str, set[str]] = {}
    for text in texts:
        of_story = classes.setdefault(text.story, set())
        if text.body and not text.left_out:
            of_story.add(MACHINE if text.is_machine else HUMAN)

    strata = defaultdict(list)
    for story in sorted(classes):
        strata[frozenset(classes[story])].append(story)
    return strata


def _split_at(rank: int, count: int, shares: Shares) -> str:
    """The split whose share holds the middle of this place, among `count` places."""
    end = 0
    for split, share in (("finetune", shares.finetune), ("train", shares.train), ("validation", shares.validation)):
        end += share
        if 100 * (rank + 0.5) < end * count:
            return split
    return "test"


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
