"""A harder study, from the machine articles that fool a detector."""

from django.db import transaction

from detectors.models import Run
from experiments.design.versions import plan
from experiments.models import Study
from experiments.studies import create_study, new_design
from results.judges import Subjects
from whowrote.errors import Refusal


@transaction.atomic
def create_harder_study(slug: str, run: Run) -> Study:
    subjects = Subjects.of_pool(run.pool)
    chances = subjects.chances(run.scores_by_body())
    fooling = [
        row.subject
        for row, machine, p in zip(subjects.rows, subjects.is_machine, chances, strict=True)
        if machine and p < 0.5
    ]
    if len(fooling) < 2:
        raise Refusal(f"{len(fooling)} machine articles fool {run}, which is too few for a study.")
    design = new_design(run.pool, only_machine_articles=fooling, selected_against=run.name)
    study = create_study(slug, run.pool, design.with_block(trials=min(design.block.trials, len(fooling) // 2 * 2)))
    plan(study)
    return study
