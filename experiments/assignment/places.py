"""Who holds a place: admission, the count of finishers per article, and closing when none is short."""

import math
import random
from collections import Counter, defaultdict
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, F
from django.utils import timezone

from experiments.assignment.dealing import Candidate, assign, choose_condition
from experiments.design.frozen import Design, design_of
from experiments.models import Cell, Condition, Participant, Study, Trial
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


def is_at_cap(study: Study) -> bool:
    return _census(study)[1] >= cap_for(study, design_of(study).needed)


def admit(study: Study, *, quiet_after: timedelta, only_condition: str = "", **fields: Any) -> Participant:
    """Give a new participant a condition and their trials. Needs a transaction in which the study is locked."""
    if study.state != Study.State.OPEN:
        raise NoPlace
    design = design_of(study)
    dealt, paid, arrivals = _census(study)
    if study.purpose != Study.Purpose.PREVIEW and paid >= cap_for(study, design.needed):
        raise NoPlace
    seed = random.Random(f"{design.settings['seed']} {arrivals}").getrandbits(62)
    chance = random.Random(seed)
    conditions = {condition.pk: condition for condition in study.conditions.all()}
    wanted = [pk for pk, condition in conditions.items() if condition.name == only_condition]
    if not wanted and len(conditions) > 1:
        wanted = [pk for pk in conditions if _short(design).filter(condition=pk).exists()]
    condition = conditions[choose_condition({pk: dealt[pk].total() for pk in wanted or conditions}, chance)]
    articles = assign(design.quota, _candidates(study, design, condition), dealt[condition.pk], chance)
    now = timezone.now()
    participant = Participant.objects.create(
        study=study,
        condition=condition,
        seed=seed,
        machine_trials=sum(article.machine for article in articles),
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
    if change := participant.is_counted - was_counted:
        items = participant.trials.filter(position__isnull=False).values("item")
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


def _short(design: Design) -> Any:
    return Cell.objects.filter(finished__lt=design.quota.judgments)


def _census(study: Study) -> tuple[dict[int, Counter[int]], int, int]:
    """The counted and present people by condition and machine trials; those under the cap; and everybody."""
    kinds = study.participants.values_list("state", "condition", "machine_trials", "excluded", "ruling")
    everybody = list(kinds.annotate(n=Count("*")))
    present = kinds.filter(state=Participant.State.RUNNING, present_until__gt=timezone.now()).annotate(n=Count("*"))
    dealt: dict[int, Counter[int]] = defaultdict(Counter)
    paid = 0
    for _, condition, machine_trials, excluded, ruling, count in (
        *(row for row in everybody if row[0] == Participant.State.FINISHED),
        *present,
    ):
        dealt[condition][machine_trials] += count * (not excluded)
        # A rule must not spend the budget without bound; the researcher's own exclusion frees a place.
        paid += count * (ruling != Participant.Ruling.EXCLUDE)
    return dealt, paid, sum(row[-1] for row in everybody)


def _candidates(study: Study, design: Design, condition: Condition) -> list[Candidate]:
    present = study.participants.present().filter(condition=condition)
    places = Trial.objects.filter(participant__in=present, position__isnull=False)
    held = dict(places.values_list("item").annotate(Count("id")))
    # Each held article may have to be passed over, so the window grows by their number.
    window = WINDOW * design.quota.trials + len(held)
    cells = condition.cells.order_by("finished", "item").values_list(
        "item", "machine", "generator", "story", "finished"
    )
    if sum(design.quota.strata.values()) <= 2 * window:
        rows = list(cells)
    else:
        strata = sorted(design.quota.strata)
        rows = [row for machine, name in strata for row in cells.filter(generator=name, machine=machine)[:window]]
    return [Candidate(*row, held.get(row[0], 0)) for row in rows]


def _trials(participant: Participant, design: Design, articles: list[Candidate], chance: random.Random) -> list[Trial]:
    trials = [Trial(item_id=article.id, position=place) for place, article in enumerate(articles, 1)]
    for _ in range(design.settings["attention_checks"]):
        trials.insert(chance.randint(1, len(trials)), Trial(expected=chance.choice(["human", "machine"])))
    if count := design.conditions[participant.condition.name]["practice_trials"]:
        practice = list(participant.study.items.filter(practice=True).order_by("id")[:count])
        trials[:0] = [Trial(item=item) for item in chance.sample(practice, count)]
    for step, trial in enumerate(trials, 1):
        trial.participant, trial.step = participant, step
    return trials
