"""Applying a recipe to a pool."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction

from whowrote.articles.models import Pool, body_fields
from whowrote.articles.text.changes import Changes, compare
from whowrote.articles.text.kinds import kind_named
from whowrote.articles.text.preparation import as_shown, prepare
from whowrote.articles.text.recipe import Recipe, RecipeOptions, Text, Way
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress
from whowrote.options import build, describe


def start_preparation(pool: Pool, recipe: Recipe) -> Job:
    if recipe.opening_words != pool.recipe.opening_words and _has_continuations(pool):
        raise Refusal(
            f"Machine texts here continue openings of {pool.recipe.opening_words} words, so the opening "
            "words must stay at that: any other number would leave a human opening in one class only."
        )
    return create_job("prepare", f"Prepare {pool}", pool, recipe=dataclasses.asdict(recipe))


def run_preparation(progress: Progress, recipe: dict[str, Any]) -> str:
    pool = progress.job.pool
    changes = prepare_pool(pool, build(Recipe, recipe), tick=lambda share: progress.report(share, "Preparing"))
    return f"{changes} {describe_pool(pool)}"


def prepare_pool(
    pool: Pool,
    recipe: Recipe | None = None,
    *,
    fixes: Sequence[str] | None = None,
    tick: Callable[[float], None] = lambda share: None,
) -> Changes:
    """Derive every body from its original again. The pool's own recipe and fixes stand in for those not given."""
    while True:
        pool.refresh_from_db()
        former, before = (pool.recipe, pool.language), pool.articles.texts()
        wanted = replace(recipe or pool.recipe, fixes=tuple(pool.fixes if fixes is None else fixes), kind=pool.kind)
        after = prepare(before, wanted, pool.language, tick)

        # The slow part runs outside the transaction, so that participants never wait on it.
        with transaction.atomic():
            pool.lock()
            if (pool.recipe, pool.language) != former or pool.articles.texts() != before:
                continue
            for old, new in zip(before, after, strict=True):
                if old != new:
                    pool.articles.filter(key=new.key).update(
                        left_out=new.left_out, given=new.given, boundary=new.boundary, **body_fields(new.body)
                    )
            if recipe:
                pool.stored_recipe = {option.name: getattr(recipe, option.name) for option in describe(RecipeOptions)}
            pool.fixes = list(wanted.fixes)
            pool.save(update_fields=["stored_recipe", "fixes"])
        return compare(before, after)


def shown_texts(pool: Pool, **filters: Any) -> list[Text]:
    """The usable articles, as participants would see them."""
    return as_shown(pool.articles.usable().filter(**filters).texts(), pool.recipe)


def describe_pool(pool: Pool) -> str:
    usable = pool.articles.usable()
    human = usable.filter(source="human").count()
    left_out = Counter(pool.articles.exclude(left_out="").values_list("left_out", flat=True))
    reasons = "; ".join(f"{count:,}, {reason}" for reason, count in left_out.most_common())
    return f"{pool} has {human:,} human and {usable.count() - human:,} machine articles." + (
        f" Left out: {reasons}." if reasons else ""
    )


def change_kind(pool: Pool, kind: str) -> Changes:
    """The recipe and the fixes were chosen for the former kind, so the pool starts again from its originals."""
    before = pool.articles.texts()
    if kind_named(kind).name == pool.kind:
        return compare(before, before)
    if generated := pool.generated_sources():
        raise Refusal(
            f"{', '.join(sorted(generated))} wrote for the kind {pool.kind}, at its lengths and with its prompts. "
            "Delete those articles first, or export the originals and import them into a new pool."
        )
    Pool.objects.filter(pk=pool.pk).update(kind=kind, stored_recipe=None, fixes=[])
    prepare_pool(pool)
    return compare(before, pool.articles.texts())


def _has_continuations(pool: Pool) -> bool:
    return pool.articles.exclude(continues="").exclude(way=Way.BOUNDARY).exists()
