"""A harder study, from the machine articles that fool a detector."""

from django.db import transaction

from detectors.models import Run
from experiments.design.versions import plan
from experiments.models import Study
from experiments.studies import create_study, new_design
from results.evidence.subjects import Subjects
from whowrote.errors import Refusal


@transaction.atomic
def create_harder_study(slug: str, run: Run) -> Study:
    subjects = Subjects.of_pool(run.pool)
    p_machine = subjects.p_machine(run.scores_by_body())
    fooling = [item.subject for item, p in zip(subjects.items, p_machine, strict=True) if item.is_machine and p < 0.5]
    if len(fooling) < 2:
        raise Refusal(f"{len(fooling)} machine articles fool {run}, which is too few for a study.")

    design = new_design(run.pool, only_machine_articles=fooling, selected_against=run.name)
    trials = min(design.block.trials, len(fooling) // 2 * 2)
    study = create_study(slug, run.pool, design.with_block(trials=trials))
    plan(study)
    return study
