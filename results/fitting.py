"""Fitting a large study's mixed model as a job."""

import dataclasses
from typing import Any

from experiments.design.value import AnalysisPlan
from experiments.models import Study
from results.analysis import Analysis
from results.analysis.mixed_model import MixedModel
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress
from whowrote.options import build


def start_fitting(study: Study, plan: AnalysisPlan) -> Job:
    return create_job(
        "model",
        f"Fit the mixed model of {study}",
        study.pool,
        study_id=study.pk,
        view=dataclasses.asdict(plan),
    )


def run_fitting(progress: Progress, study_id: int, view: dict[str, Any]) -> str:
    """`view` is the plan, under the name that stored jobs have for it."""
    progress.report(0.1, "Fitting")
    analysis = Analysis(Study.objects.get(pk=study_id), build(AnalysisPlan, view), patient=True)
    model = analysis.findings(MixedModel).mixed_model

    progress.show(study=study_id)
    return model.problem or "The model is fitted, and stands in the results until further answers come in."
