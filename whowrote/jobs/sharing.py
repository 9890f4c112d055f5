"""A big run, shared among the workers in chunks."""

import time
from collections.abc import Sequence
from typing import Any

from whowrote.errors import Refusal
from whowrote.jobs.models import Job, Worker
from whowrote.jobs.queue import cancel_job, enqueue
from whowrote.jobs.running import Progress, claim, run

FEWEST_PER_PART = 24
PARTS_PER_WORKER = 3


def share_out(progress: Progress, kind: str, items: Sequence[Any], *, up_to: float = 1, **arguments: Any) -> bool:
    """Have jobs of `kind` do the items, and wait for them. False if there is too little work or nobody to share with.

    The waiting worker takes parts itself, so the run ends even if every other worker is busy or gone.
    """
    job, workers = progress.job, Worker.objects.serving(progress.job.queue)
    count = min(len(items) // FEWEST_PER_PART, PARTS_PER_WORKER * workers)
    with progress.saving(advances=False):
        # Those of an interrupted attempt. What they finished is saved, and is not among the items.
        job.parts.all().delete()
        if workers < 2 or count < 2:
            return False
        for number in range(count):
            share = arguments | {"items": list(items[number::count])}
            enqueue(job.parts.create(kind=kind, title=job.title, pool=job.pool, queue=job.queue, arguments=share))

    def report(*_: object) -> None:
        progress.report(
            up_to * sum(job.parts.values_list("fraction", flat=True)) / count, f"Shared out in {count} parts"
        )

    try:
        while states := dict(job.parts.exclude(state=Job.State.DONE).values_list("state", "message")):
            report()
            if stopped := states.get(Job.State.FAILED) or states.get(Job.State.CANCELLED):
                raise Refusal(stopped)
            free = job.parts.claimable().first()
            if part := free and claim(free.pk):
                part.watcher = report
                run(part)
            else:
                time.sleep(0.5)
    except Refusal:
        for each in job.parts.unfinished():
            cancel_job(each)
        raise
    return True
