from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from whowrote.jobs.models import Job, Worker
from whowrote.jobs.queue import ACTIONS, enqueue
from whowrote.web import figures
from whowrote.web.pages import find, guarded, show


@guarded("jobs.view_job")
def job(request: HttpRequest, pk: int) -> HttpResponse:
    found = find(request, Job.objects.select_related("pool"), pk)
    also = [each for each in request.GET.get("also", "").split(",") if each.isdecimal() and len(each) < 18]
    jobs = [found, *found.pool.jobs.filter(pk__in=also).order_by("id")]
    curve = found.details.get("curve", [])
    return show(
        request,
        "admin/job.html",
        f"{len(jobs)} jobs" if jobs[1:] else found.title,
        first=found,
        jobs=jobs,
        live=any(each.is_unfinished for each in jobs),
        pool=found.pool,
        no_worker=any(each.state == Job.State.QUEUED and not Worker.objects.serving(each.queue) for each in jobs),
        curve=figures.data_uri(figures.training_curves([curve])) if curve[1:] else None,
    )


@guarded("jobs.change_job")
@require_POST
def act(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    found = find(request, Job.objects, pk)
    if action not in ACTIONS:
        raise Http404
    ACTIONS[action](found)
    return redirect(found)


def follow(*jobs: Job) -> HttpResponse:
    """Hand the jobs to the workers, and show them together."""
    for each in jobs:
        enqueue(each)
    also = ",".join(str(each.pk) for each in jobs[1:])
    return redirect(jobs[0].get_absolute_url() + (f"?also={also}" if also else ""))
