from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from whowrote.jobs.kinds import NEXT_STEPS
from whowrote.jobs.models import Job, Worker
from whowrote.jobs.queue import ACTIONS, enqueue
from whowrote.web.pages import find, guarded, show


@guarded("jobs.view_job")
def job(request: HttpRequest, pk: int) -> HttpResponse:
    first = find(request, Job.objects.select_related("pool"), pk)
    also = [each for each in request.GET.get("also", "").split(",") if each.isdecimal() and len(each) < 18]
    jobs = [first, *first.pool.jobs.filter(pk__in=also).order_by("id")]

    live = any(each.is_unfinished for each in jobs)
    next_steps = []
    if first.state == Job.State.DONE and not live and first.kind in NEXT_STEPS:
        next_steps = NEXT_STEPS[first.kind](first)

    return show(
        request,
        "admin/job.html",
        f"{len(jobs)} jobs" if len(jobs) > 1 else first.title,
        jobs=jobs,
        live=live,
        next_steps=next_steps,
        pool=first.pool,
        no_worker=any(each.state == Job.State.QUEUED and not Worker.objects.serving(each.queue) for each in jobs),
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
    first, *others = jobs
    if not others:
        return redirect(first)
    also = ",".join(str(each.pk) for each in others)
    return redirect(f"{first.get_absolute_url()}?also={also}")
