from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from whowrote.jobs.kinds import NEXT_STEPS
from whowrote.jobs.models import Job, Worker
from whowrote.jobs.queue import ACTIONS, enqueue, group_jobs
from whowrote.web.pages import find, guarded, show


@guarded("jobs.view_job")
def job(request: HttpRequest, pk: int) -> HttpResponse:
    found = find(request, Job.objects.select_related("pool"), pk)
    jobs = list(found.with_its_group())

    live = any(each.is_unfinished for each in jobs)
    done = next((each for each in jobs if each.state == Job.State.DONE), None)
    next_steps = []
    if done and not live and done.kind in NEXT_STEPS:
        next_steps = NEXT_STEPS[done.kind](done)

    return show(
        request,
        "admin/job.html",
        f"{len(jobs)} jobs" if len(jobs) > 1 else found.title,
        jobs=jobs,
        live=live,
        stopped=any(each.is_stopped for each in jobs),
        next_steps=next_steps,
        pool=found.pool,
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
    group_jobs(jobs)
    for each in jobs:
        enqueue(each)
    return redirect(jobs[0])
