from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from whowrote import figures
from whowrote.jobs.models import Job, Worker
from whowrote.jobs.queue import ACTIONS, enqueue
from whowrote.pages import guarded, show


@guarded("jobs.view_job")
def job(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Job.objects.select_related("pool"), pk=pk)
    curve = found.details.get("curve", [])
    return show(
        request,
        "admin/job.html",
        found.title,
        job=found,
        pool=found.pool,
        others=found.pool.jobs.wholes().unfinished().exclude(pk=pk).order_by("id"),
        no_worker=found.state == Job.State.QUEUED and not Worker.objects.serving(found.queue),
        curve=figures.data_uri(figures.training_curves([curve])) if curve[1:] else None,
    )


@guarded("jobs.change_job")
@require_POST
def act(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    found = get_object_or_404(Job, pk=pk)
    if action not in ACTIONS:
        raise Http404
    ACTIONS[action](found)
    return redirect(found)


def follow(*jobs: Job) -> HttpResponse:
    """Hand the jobs to the workers, and show the first."""
    for each in jobs:
        enqueue(each)
    return redirect(jobs[0])
