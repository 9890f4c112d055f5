"""Who of the imported people finished, where their file does not say."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Count, Q

from experiments.design.versions import design_of
from experiments.models import Participant, Study
from whowrote.errors import Refusal

State = Participant.State
BARELY_BEGUN = 1 / 4
"""A run of at most this share of what two others answered is no full run, however many people have one."""
FAR_LONGER = 1.5


class Finishing(NamedTuple):
    full_run: int
    unfinished: int
    """The study's imported people who are unfinished for having fewer answers than that."""
    short_finishers: int
    """Those who have fewer too, and count because their file says that they finished."""


def full_run_of(answer_counts: Collection[int], planned: int) -> int:
    """The length of the runs that hold the most answers, but no less than the plan if somebody kept to it.

    Neither a crowd who left at once nor one person who went on and on decides it.
    """
    if not answer_counts:
        return planned
    reached_by_two = min(sorted(answer_counts)[-2:])
    people = Counter(count for count in answer_counts if count > BARELY_BEGUN * reached_by_two)
    usual = max(people, key=lambda length: (length * people[length], length), default=planned)
    return max(usual, planned) if planned in people else usual


def refuse_unclear_runs(without_status: Collection[int], longest: int, full_run: int) -> None:
    """For a full run that the draft did not plan. A far longer run may mean that the others gave up."""
    in_doubt = [count for count in without_status if count >= full_run and longest > FAR_LONGER * count]
    if in_doubt:
        raise Refusal(
            f"Nothing was imported, since it is unclear who finished: a full run may have {full_run:,} answers, as "
            f"many do, or {longest:,}, as the longest does. Set the draft's trials per person to the right one, or add "
            "a column status that says finished or unfinished."
        )


def settle_finishers(study: Study) -> Finishing:
    """From all that the study holds, so that it makes no difference in how many parts a file came."""
    answers = Count("trials", filter=Q(trials__position__isnull=False))
    imported = list(study.participants.exclude(imported_as="").annotate(answers=answers))

    full_run = design_of(study).quota.trials
    if _was_collected_elsewhere(study):
        may_be_whole = [each for each in imported if each.state_inferred or each.state == State.FINISHED]
        full_run = full_run_of([each.answers for each in may_be_whole], full_run)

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
