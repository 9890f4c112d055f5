"""Where the path leads when a job is done, which is often into another app."""

from urllib.parse import urlencode

from django.urls import reverse

from whowrote.jobs.kinds import Link
from whowrote.jobs.models import Job


def _pool_page(job: Job, name: str) -> str:
    return reverse(name, args=[job.pool_id])


def _audit_the_pool(job: Job) -> list[Link]:
    return [Link("Audit the pool", _pool_page(job, "pool-audit"))]


def _see_the_audit(job: Job) -> list[Link]:
    return [Link("See the audit", _pool_page(job, "pool-audit"))]


def _see_the_forecast(job: Job) -> list[Link]:
    query = urlencode({"fix": job.arguments["names"]}, doseq=True)
    return [Link("See what would change", f"{_pool_page(job, 'pool-try-fixes')}?{query}")]


def _generate_with_the_model(job: Job) -> list[Link]:
    query = urlencode({"model": job.arguments["options"]["name"]})
    return [Link("Generate with it", f"{_pool_page(job, 'pool-generate')}?{query}")]


def _generate_all_or_audit(job: Job) -> list[Link]:
    if job.details.get("samples"):
        return [Link("Back, to change it or generate all", _pool_page(job, "pool-generate"))]
    return _audit_the_pool(job)


def _see_the_leaderboard(job: Job) -> list[Link]:
    return [
        Link("See the leaderboard", _pool_page(job, "pool-leaderboard")),
        Link("New study", f"{reverse('admin:experiments_study_add')}?pool={job.pool_id}"),
    ]


def _see_the_results(job: Job) -> list[Link]:
    return [Link("See the results", reverse("study-results", args=[job.details["study"]]))]


def _back_to_the_study(job: Job) -> list[Link]:
    return [Link("Back to the study", reverse("study", args=[job.arguments["study_id"]]))]


AFTER_A_JOB = {
    "prepare": _audit_the_pool,
    "audit": _see_the_audit,
    "forecast": _see_the_forecast,
    "fix": _see_the_audit,
    "undo": _see_the_audit,
    "tune": _generate_with_the_model,
    "generate": _generate_all_or_audit,
    "detect": _see_the_leaderboard,
    "apply": _see_the_leaderboard,
    "rehearse": _see_the_results,
    "model": _see_the_results,
    "plan": _back_to_the_study,
}
