"""The pages that show the whole path, and what to do next on it."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from experiments.models import Study
from whowrote.articles.auditing import passes_audit
from whowrote.articles.models import Pool
from whowrote.articles.preparing import describe_pool
from whowrote.articles.text.recipe import HUMAN, SPLITS
from whowrote.jobs.models import Job, Worker
from whowrote.web.pages import find, guarded, show


class Step(NamedTuple):
    name: str
    text: str
    url: str
    done: bool


@dataclass
class Reached:
    """How far a pool has come."""

    has_human_articles: bool = False
    has_machine_articles: bool = False
    passes_audit: bool = False
    has_scores: bool = False
    newest_study: Study | None = None
    has_answers: bool = False

    @classmethod
    def by(cls, pool: Pool) -> "Reached":
        articles = pool.articles.filter(left_out="")
        study = pool.studies.filter(parent=None).first()
        return cls(
            has_human_articles=articles.filter(source=HUMAN).exists(),
            has_machine_articles=articles.exclude(source=HUMAN).exists(),
            passes_audit=passes_audit(pool),
            has_scores=pool.detector_runs.exists(),
            newest_study=study,
            has_answers=study is not None and study.participants.counted().exists(),
        )


def path_of(pool: Pool | None) -> list[Step]:
    reached = Reached.by(pool) if pool else Reached()
    study = reached.newest_study

    def page(name: str) -> str:
        return reverse(name, args=[pool.pk]) if pool else reverse("admin:articles_pool_add")

    new_study = reverse("admin:experiments_study_add") + (f"?pool={pool.pk}" if pool else "")
    opened = bool(study and not study.is_draft)
    return [
        Step("Articles", "Upload real articles.", page("pool-upload"), reached.has_human_articles),
        Step("Generate", "Write their machine versions.", page("pool-generate"), reached.has_machine_articles),
        Step("Audit", "Check that form gives nothing away.", page("pool-audit"), reached.passes_audit),
        Step("Detect", "Let detectors judge them.", page("pool-detect"), reached.has_scores),
        Step("Study", "Let people judge them.", study.get_absolute_url() if study else new_study, opened),
        Step(
            "Results",
            "See both side by side.",
            reverse("study-results", args=[study.pk]) if study and opened else page("pool-leaderboard"),
            reached.has_answers,
        ),
    ]


def _path_context(pool: Pool | None) -> dict[str, object]:
    steps = path_of(pool)
    return {"steps": steps, "next_step": next((step for step in steps if not step.done), None)}


@guarded()
def home(request: HttpRequest) -> HttpResponse:
    counted = Count("participants", filter=Q(participants__state="finished", participants__excluded=False))
    studies = Study.objects.visible_to(request.user).exclude(purpose=Study.Purpose.PREVIEW)
    pools = list(Pool.objects.visible_to(request.user).order_by("-id")[:20])
    return show(
        request,
        "admin/home.html",
        "Can people tell, and can a detector?",
        pools=pools,
        studies=studies.select_related("pool").annotate(counted=counted).order_by("-id")[:20],
        jobs=Job.objects.visible_to(request.user).wholes().unfinished()[:10],
        no_worker=not all(map(Worker.objects.serving, Job.Queue.values)),
        **_path_context(pools[0] if pools else None),
    )


@guarded("articles.view_pool")
def pool(request: HttpRequest, pk: int) -> HttpResponse:
    found = find(request, Pool.objects, pk)
    counts = {split: Count("id", filter=Q(split=split)) for split in SPLITS}
    return show(
        request,
        "admin/pool.html",
        "Overview",
        pool=found,
        tab="overview",
        summary=describe_pool(found),
        prompts=found.articles.filter(left_out="", words=0).count(),
        sources=found.articles.usable().values("source").annotate(**counts).order_by("source"),
        studies=found.studies.filter(parent=None),
        jobs=found.jobs.wholes()[:5],
        **_path_context(found),
    )
