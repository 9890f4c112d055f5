"""Who of the imported people finished, where their file does not say."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Count, Q

from experiments.design.versions import design_of
from experiments.models import Participant, Study

State = Participant.State


class Finishing(NamedTuple):
    full_run: int
    unfinished: int
    """The study's imported people who are unfinished for having fewer answers than that."""
    short_finishers: int
    """Those who have fewer too, and count because their file says that they finished."""


def full_run_of(answer_counts: Iterable[int], planned: int) -> int:
    """The length of the runs that hold the most answers, but no less than the plan if somebody kept to it.

    Neither a crowd who left at once nor one person who went on and on decides it.
    """
    people = Counter(answer_counts)
    usual = max(people, key=lambda length: (length * people[length], length), default=planned)
    return max(usual, planned) if planned in people else usual


def settle_finishers(study: Study) -> Finishing:
    """From all that the study holds, so that it makes no difference in how many parts a file came."""
    answers = Count("trials", filter=Q(trials__position__isnull=False))
    imported = list(study.participants.exclude(imported_as="").annotate(answers=answers))

    full_run = design_of(study).quota.trials
    if _was_collected_elsewhere(study):
        may_be_whole = [each for each in imported if each.state_inferred or each.state == State.FINISHED]
        full_run = full_run_of((each.answers for each in may_be_whole), full_run)

    changed = []
    for participant in imported:
        state = State.FINISHED if participant.answers >= full_run else State.RUNNING
        if participant.state_inferred and participant.state != state:
            participant.state = state
            changed.append(participant)
    Participant.objects.bulk_update(changed, ["state"], batch_size=500)

    short = [each for each in imported if each.answers < full_run]
    return Finishing(
        full_run,
        unfinished=len([each for each in short if each.state_inferred]),
        short_finishers=len([each for each in short if each.is_counted]),
    )


def _was_collected_elsewhere(study: Study) -> bool:
    if study.state != Study.State.CLOSED or study.closed_itself:
        return False
    return not study.participants.filter(imported_as="").exists()
