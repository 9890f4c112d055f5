"""Applying a recipe to a pool."""

import dataclasses
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.db import transaction

from whowrote.articles.models import Pool, body_fields
from whowrote.articles.text.recipe import Recipe, Text, prepare
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress
from whowrote.options import build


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
