"""Applying a recipe to a pool, and splitting it by story."""

import dataclasses
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction

from whowrote.articles.models import Pool, body_fields
from whowrote.articles.text.recipe import Recipe, Text, prepare
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress
from whowrote.options import build, option


def start_preparation(pool: Pool, recipe: Recipe) -> Job:
    if recipe.opening_words != pool.recipe.opening_words and pool.articles.exclude(continues="").exists():
        raise Refusal(
            f"Machine texts here continue openings of {pool.recipe.opening_words} words, so the opening "
            "words must stay at that: any other number would leave a human opening in one class only."
        )
    return create_job("prepare", f"Prepare {pool}", pool, recipe=dataclasses.asdict(recipe))


def run_preparation(progress: Progress, recipe: dict[str, Any]) -> str:
    pool = progress.job.pool
    prepare_pool(pool, build(Recipe, recipe), lambda share: progress.report(share, "Preparing the articles"))
    return describe_pool(pool)


def prepare_pool(pool: Pool, recipe: Recipe | None = None, tick: Callable[[float], None] = lambda share: None) -> None:
    """Derive every body from its original again, by `recipe` or else by the pool's own."""
    while True:
        pool.refresh_from_db()
        before = pool.articles.texts()
        after = prepare(before, recipe or pool.recipe, pool.language, tick)
        # The slow part runs outside the transaction, so that participants never wait on it.
        with transaction.atomic():
            pool.lock()
            if pool.articles.texts() != before:
                continue
            for old, new in zip(before, after, strict=True):
                if old != new:
                    pool.articles.filter(key=new.key).update(left_out=new.left_out, **body_fields(new.body))
            if recipe:
                pool.stored_recipe = dataclasses.asdict(recipe)
                pool.save(update_fields=["stored_recipe"])
            return


def shown_texts(pool: Pool, **filters: Any) -> list[Text]:
    """The usable articles, as participants would see them."""
    texts = pool.articles.usable().filter(**filters).texts()
    return [replace(text, headline="", subheading="") for text in texts] if pool.recipe.hide_headlines else texts


def describe_pool(pool: Pool) -> str:
    usable = pool.articles.usable()
    human = usable.filter(source="human").count()
    left_out = Counter(pool.articles.exclude(left_out="").values_list("left_out", flat=True))
    reasons = "; ".join(f"{count:,}, {reason}" for reason, count in left_out.most_common())
    return f"{pool} has {human:,} human and {usable.count() - human:,} machine articles." + (
        f" Left out: {reasons}." if reasons else ""
    )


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
    texts = pool.articles.texts()
    tuned = pool.jobs.filter(kind="tune").exclude(state=Job.State.FAILED).exists()
    # A generator has read the fine-tune stories, so they can never become anything else.
    fixed = {text.story for text in texts if tuned and text.split == "finetune"}
    classes = defaultdict(set)
    for text in texts:
        if text.story not in fixed:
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
    move_stories(pool, chosen)
    counts = Counter(pool.articles.usable().values_list("split", flat=True))
    return "Articles by split: " + ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items())) + "."


@transaction.atomic
def move_stories(pool: Pool, splits: Mapping[str, str]) -> None:
    moved = defaultdict(list)
    for pk, story, split in pool.articles.values_list("pk", "story", "split"):
        if splits.get(story, split) != split:
            moved[splits[story]].append(pk)
    for split, ids in moved.items():
        for start in range(0, len(ids), 900):
            pool.articles.filter(pk__in=ids[start : start + 900]).update(split=split)
