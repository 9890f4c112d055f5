"""A pool's audit, and the fixes that it offers."""

from dataclasses import dataclass, replace
from typing import Any

from whowrote.articles.models import Pool
from whowrote.articles.preparing import move_stories, shown_texts, start_preparation
from whowrote.articles.text import audit
from whowrote.articles.text.recipe import fitting_recipe
from whowrote.jobs.models import Job


@dataclass
class Audit:
    findings: list[audit.Finding]
    leaks: list[audit.Leak]
    style: list[dict[str, Any]]

    def as_json(self) -> dict[str, Any]:
        told = ("cue", "human", "machine", "p", "generator")
        return {
            "findings": [{name: getattr(finding, name) for name in told} for finding in self.findings],
            "leaks": [{"leak": leak.name, "articles": [text.key for text in leak.texts]} for leak in self.leaks],
            "style": self.style,
        }

    def fixes(self) -> dict[str, dict[str, Any]]:
        return {f.cue: f.fix for f in self.findings} | {leak.name: leak.fix for leak in self.leaks}


def audit_pool(pool: Pool) -> Audit:
    texts = shown_texts(pool)
    return Audit(
        audit.find_giveaways(texts, pool.language),
        audit.find_leaks(pool.articles.texts()),
        audit.describe_style(texts, pool.language),
    )


def start_fixes(pool: Pool, fixes: list[dict[str, Any]]) -> Job:
    recipe = pool.recipe
    for fix in fixes:
        change = dict(fix)
        if change.pop("join_splits", False):
            move_stories(pool, audit.earliest_splits(pool.articles.texts()))
        if change.pop("cut", False) and not recipe.max_words:
            fitting = fitting_recipe(shown_texts(pool), pool.language, recipe.opening_words)
            change |= {"min_words": fitting.min_words, "max_words": fitting.max_words}
        change["stock_phrase"] = (*recipe.stock_phrase, *change.get("stock_phrase", ()))
        recipe = replace(recipe, **change)
    # Output that was kept unedited is where a giveaway would otherwise stay.
    pool.articles.filter(unedited=True).update(unedited=False)
    return start_preparation(pool, recipe)
