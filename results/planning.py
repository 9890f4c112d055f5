"""The power of a study's design, before anybody is paid."""

import dataclasses
from typing import Any

from experiments.design.versions import design_of, plan
from experiments.models import Study
from results.statistics.power import Assumptions, Size, plan_sizes
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress
from whowrote.options import build


def start_planning(study: Study, assumptions: Assumptions) -> Job:
    quota = plan(study).quota if study.is_draft else design_of(study).quota
    if not quota.people:
        raise Refusal(f"{study} holds answers that were collected elsewhere. Copy it to plan a new one.")

    block = study.design.block
    size = Size(
        articles=sum(quota.strata.values()) // block.kind.orders,
        people=quota.people,
        trials=quota.trials,
        conditions=len(study.design.conditions),
        share=float(block.share),
    )
    return create_job(
        "plan",
        f"Power of {study}",
        study.pool,
        study_id=study.pk,
        design=dataclasses.asdict(size),
        assumptions=dataclasses.asdict(assumptions),
    )


def run_planning(progress: Progress, study_id: int, design: dict[str, Any], assumptions: dict[str, Any]) -> str:
    size, given = Size(**design), build(Assumptions, assumptions)
    found = plan_sizes(size, given, lambda share: progress.report(share, "Simulating studies"))
    progress.show(**dataclasses.asdict(found), wanted=given.power)

    planned = found.design
    effect = "a difference between two conditions" if size.conditions > 1 else "accuracy above chance"
    return (
        f"With {planned.articles:,} articles and {planned.participants:,} participants, {planned.power:.0%} of "
        f"{given.simulations:,} simulated studies find {effect} of {given.effect:g} points."
    )
