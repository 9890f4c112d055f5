"""A pool's audit, and the fixes that it offers."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from whowrote.articles.models import Pool
from whowrote.articles.preparing import shown_texts, start_preparation
from whowrote.articles.splitting import move_stories
from whowrote.articles.text import audit
from whowrote.articles.text.recipe import Text, fitting_recipe
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress
from whowrote.keeping import Kept

QUICK_ARTICLES = 2500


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


def audit_or_job(pool: Pool) -> Audit | Job:
    """For a request, which must not wait. A worker audits a large pool, and that stands until the pool changes."""
    if pool.articles.count() <= QUICK_ARTICLES:
        return audit_pool(pool)
    if (kept := _kept(pool)).exists():
        return _kept_audit(pool, kept)
    return pool.jobs.filter(kind="audit").unfinished().first() or create_job("audit", f"Audit {pool}", pool)


def run_audit(progress: Progress) -> str:
    progress.report(0.1, "Comparing the classes")
    found = _kept_audit(progress.job.pool, _kept(progress.job.pool))
    return f"The audit is done. Things to fix: {len(found.fixes())}."


def _kept(pool: Pool) -> Kept:
    return Kept("audits", [pool.language, pool.recipe.hide_headlines, [vars(text) for text in pool.articles.texts()]])


def _kept_audit(pool: Pool, kept: Kept) -> Audit:
    def revived(cls: type, fields: dict[str, Any], texts: str) -> Any:
        return cls(**fields | {texts: [Text(**text) for text in fields[texts]]})

    stored = kept.outcome(lambda: asdict(audit_pool(pool)))
    return Audit(
        [revived(audit.Finding, finding, "examples") for finding in stored["findings"]],
        [revived(audit.Leak, leak, "texts") for leak in stored["leaks"]],
        stored["style"],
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
