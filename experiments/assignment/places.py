"""Who holds a place: admission, the count of finishers per article, and closing when none is short."""

import math
import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.utils import timezone

from experiments.assignment.dealing import Candidate, assign, choose_condition
from experiments.design.frozen import FrozenDesign
from experiments.design.versions import design_of
from experiments.models import Arm, Cell, Participant, Study, Trial
from whowrote.server.wiping import wipe_after_commit

CAP_MARGIN = 1.25
QUIET_AFTER = timedelta(seconds=75)
QUIET_AFTER_WITHOUT_SCRIPT = timedelta(minutes=5)
"""Without JavaScript the only sign of life is the next answer."""
WINDOW = 8
"""Of each generator, this many times a person's trials are looked at, neediest first."""


class NoPlace(Exception):
    pass


def cap_for(study: Study, needed: int) -> int:
    return math.ceil(CAP_MARGIN * needed) if study.participant_cap is None else study.participant_cap


@dataclass
class Census:
    dealt: dict[int, Counter[int]]
    """For each arm, the counted and present people by their number of machine trials."""
    under_cap: int
    arrivals: int


def is_at_cap(study: Study) -> bool:
    return _census(study).under_cap >= cap_for(study, design_of(study).needed)


def admit(study: Study, *, quiet_after: timedelta, only_condition: str = "", **fields: Any) -> Participant:
    """Give a new participant a condition and their trials. Needs a transaction in which the study is locked."""
    if study.state != Study.State.OPEN:
        raise NoPlace
    version, census = study.latest_version(), _census(study)
    design = version.design
    if study.purpose != Study.Purpose.PREVIEW and census.under_cap >= cap_for(study, design.needed):
        raise NoPlace

    seed = random.Random(f"{design.seed} {census.arrivals}").getrandbits(62)
    chance = random.Random(seed)
    arms = {arm.pk: arm for arm in study.arms.all()}
    wanted = [pk for pk, arm in arms.items() if arm.name == only_condition]
    if not wanted and len(arms) > 1:
        wanted = [pk for pk in arms if _short(design).filter(condition=pk).exists()]
    arm = arms[choose_condition({pk: census.dealt[pk].total() for pk in wanted or arms}, chance)]
    articles = assign(design.quota, _candidates(study, design, arm), census.dealt[arm.pk], chance)

    now = timezone.now()
    participant = Participant.objects.create(
        study=study,
        version=version,
        condition=arm,
        seed=seed,
        machine_trials=len([article for article in articles if article.machine]),
        consent_version=design.consent_version,
        stage=Participant.Stage.BACKGROUND if design.questions_on("background") else Participant.Stage.INSTRUCTIONS,
        started_at=now,
        stepped_at=now,
        present_until=now + quiet_after,
        **fields,
    )
    Trial.objects.bulk_create(_trials(participant, design, articles, chance))
    return participant


def recount(participant: Participant, was_counted: bool) -> None:
    """After a finish, an exclusion or a withdrawal. Needs a transaction in which the study is locked."""
    if participant.is_counted != was_counted:
        change = 1 if participant.is_counted else -1
        items = participant.trials.counted().values("item")
        Cell.objects.filter(condition=participant.condition_id, item__in=items).update(finished=F("finished") + change)
        settle_state(participant.study)


def settle_state(study: Study) -> None:
    """An open study closes itself when no article is short, and opens again if one becomes short."""
    if study.purpose == Study.Purpose.PREVIEW or not (study.state == Study.State.OPEN or study.closed_itself):
        return
    covered = not _short(design_of(study)).filter(condition__study=study).exists()
    if covered != study.closed_itself:
        study.state, study.closed_itself = Study.State.CLOSED if covered else Study.State.OPEN, covered
        study.save(update_fields=["state", "closed_itself"])


@transaction.atomic
def withdraw(participant: Participant) -> None:
    """Erase every answer. The panel id stays, so that they can be paid and cannot start again."""
    participant.study.lock()
    participant.refresh_from_db(from_queryset=Participant.objects.select_for_update(no_key=True))
    if participant.state == Participant.State.WITHDRAWN:
        return

    participant.withdrew_after_finishing |= participant.state == Participant.State.FINISHED
    was_counted, participant.state = participant.is_counted, Participant.State.WITHDRAWN
    recount(participant, was_counted)
    participant.trials.all().delete()
    participant.stage, participant.background, participant.flags = Participant.Stage.END, {}, []
    participant.device, participant.seconds = "", None
    participant.save()
    wipe_after_commit()


def _short(design: FrozenDesign) -> QuerySet[Cell]:
    return Cell.objects.filter(finished__lt=design.quota.judgments)


def _census(study: Study) -> Census:
    kinds = study.participants.values_list("state", "condition", "machine_trials", "excluded", "ruling")
    everybody = list(kinds.annotate(people=Count("*")))
    finishers = [kind for kind in everybody if kind[0] == Participant.State.FINISHED]
    present = kinds.filter(state=Participant.State.RUNNING, present_until__gt=timezone.now())

    census = Census(defaultdict(Counter), 0, sum(people for *_, people in everybody))
    for _, arm, machine_trials, excluded, ruling, people in (*finishers, *present.annotate(people=Count("*"))):
        if not excluded:
            census.dealt[arm][machine_trials] += people
        # A rule must not spend the budget without bound; the researcher's own exclusion frees a place.
        if ruling != Participant.Ruling.EXCLUDE:
            census.under_cap += people
    return census


def _candidates(study: Study, design: FrozenDesign, arm: Arm) -> list[Candidate]:
    present = study.participants.present().filter(condition=arm)
    places = Trial.objects.counted().filter(participant__in=present)
    held = dict(places.values_list("item").annotate(Count("id")))
    # Each held article may have to be passed over, so the window grows by their number.
    window = WINDOW * design.quota.trials + len(held)
    cells = arm.cells.order_by("finished", "item").values_list("item", "machine", "generator", "story", "finished")
    if sum(design.quota.strata.values()) <= 2 * window:
        rows = list(cells)
    else:
        strata = sorted(design.quota.strata)
        rows = [row for machine, name in strata for row in cells.filter(generator=name, machine=machine)[:window]]
    return [Candidate(*row, held.get(row[0], 0)) for row in rows]


def _trials(
    participant: Participant, design: FrozenDesign, articles: list[Candidate], chance: random.Random
) -> list[Trial]:
    trials = [Trial(item_id=article.id, position=place) for place, article in enumerate(articles, 1)]
    for _ in range(design.block.attention_checks):
        trials.insert(chance.randint(1, len(trials)), Trial(expected=chance.choice(list(design.trial_type.verdicts))))
    if count := design.courses[participant.condition.name].practice_steps:
        practice = list(participant.study.items.practice().order_by("id")[:count])
        trials[:0] = [Trial(item=item) for item in chance.sample(practice, count)]
    for step, trial in enumerate(trials, 1):
        trial.participant, trial.step = participant, step
    return trials
