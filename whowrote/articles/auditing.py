"""A pool's audit, kept until the pool changes."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from django.conf import settings
from pydantic import TypeAdapter

from whowrote.articles.models import Pool
from whowrote.articles.text import audit
from whowrote.articles.text.confounds import Confound, find_confounds
from whowrote.articles.text.fixes import Fix
from whowrote.articles.text.preparation import as_shown
from whowrote.articles.text.recipe import Recipe, Text
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress
from whowrote.server.file_cache import CachedResult

QUICK_ARTICLES = 2500
AUDITED_FIELDS = (
    "key",
    "source",
    "story",
    "split",
    "headline",
    "subheading",
    "digest",
    "left_out",
    "original",
    "attributes",
)

T = TypeVar("T")


@dataclass
class Audit:
    findings: list[audit.Finding]
    leaks: list[audit.Leak]
    style: list[audit.StyleMeans]
    confounds: list[Confound]
    """Warnings only: no fix changes them, and they keep no study from opening."""

    @classmethod
    def of(cls, texts: Sequence[Text], recipe: Recipe, language: str) -> "Audit":
        shown = as_shown(texts, recipe)
        return cls(
            audit.find_giveaways(shown, language, recipe.text_kind),
            audit.find_leaks(texts, recipe.text_kind),
            audit.describe_style(shown, language),
            find_confounds(shown),
        )

    @property
    def has_both_classes(self) -> bool:
        return bool(self.style)

    @property
    def fixes(self) -> list[Fix]:
        return list(dict.fromkeys([*(finding.fix for finding in self.findings), *(leak.fix for leak in self.leaks)]))

    def lines(self) -> list[str]:
        return [str(each) for each in (*self.findings, *self.leaks)]

    def as_json(self) -> dict[str, Any]:
        published = ("cue", "human", "machine", "p", "generator", "fix")
        return {
            "findings": [{name: getattr(finding, name) for name in published} for finding in self.findings],
            "leaks": [
                {"leak": leak.name, "articles": [text.key for text in leak.texts], "fix": leak.fix}
                for leak in self.leaks
            ],
            "style": [asdict(means) for means in self.style],
            "confounds": [asdict(confound) for confound in self.confounds],
        }


def audit_pool(pool: Pool) -> Audit:
    return kept_outcome(kept_for(pool), Audit, lambda: Audit.of(pool.articles.texts(), pool.recipe, pool.language))


def audit_or_job(pool: Pool) -> Audit | Job:
    """For a request, which must not wait. A worker audits a large pool."""
    if is_at_hand(pool):
        return audit_pool(pool)
    return pool.jobs.filter(kind="audit").unfinished().first() or create_job("audit", f"Audit {pool}", pool)


def passes_audit(pool: Pool) -> bool:
    """As the pool stands now. A large pool has not passed until a worker has audited it."""
    if not is_at_hand(pool):
        return False
    found = audit_pool(pool)
    return found.has_both_classes and not found.fixes


def run_audit(progress: Progress) -> str:
    progress.report(0.1, "Comparing the classes")
    found = audit_pool(progress.job.pool)
    warnings = f" Warnings: {len(found.confounds)}." if found.confounds else ""
    return f"The audit is done. Things to fix: {len(found.fixes)}.{warnings}"


def is_at_hand(pool: Pool, *question: str) -> bool:
    return pool.articles.count() <= QUICK_ARTICLES or kept_for(pool, *question).exists()


def kept_for(pool: Pool, *question: str) -> CachedResult:
    articles = list(pool.articles.order_by("id").values_list(*AUDITED_FIELDS))
    return CachedResult(settings.CACHE / "audits", [question, pool.language, vars(pool.recipe), articles])


def kept_outcome(kept: CachedResult, kind: type[T], work: Callable[[], T]) -> T:
    adapter = TypeAdapter(kind)
    return adapter.validate_python(kept.outcome(lambda: adapter.dump_python(work(), mode="json")))
