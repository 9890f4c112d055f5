"""The people of a file become participants, or add to those whom an earlier file brought."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.db.models import Count
from django.utils.crypto import salted_hmac

from experiments.answers.rows import Person
from experiments.design.items import shown_items
from experiments.design.value import FLAGS
from experiments.models import Cell, Participant, Study, Trial
from experiments.models.participant import ERASED
from whowrote.errors import refuse_problems

State = Participant.State
PSEUDONYM = re.compile(r"p[0-9a-f]{12}")
FROM_A_FILE = (
    *("background", "device", "flags", "machine_trials", "order_known"),
    *("state", "state_inferred", "excluded", "ruling", "ruling_reason"),
)


@dataclass
class Stored:
    answers: int = 0
    newcomers: int = 0
    continued: int = 0
    """People whom the study had already, and who got more answers."""
    repeats: int = 0
    withdrawn: int = 0


def store_people(study: Study, people: Mapping[str, Person]) -> Stored:
    """Needs a transaction in which the study is locked."""
    roll = Roll(study)
    known = {name: participant for name, person in people.items() if (participant := roll.find(name, person))}
    refuse_problems(
        [
            f"Row {people[name].row}: the study has “{name[:60]}” already, with other answers."
            for name, participant in known.items()
            if participant.state != State.WITHDRAWN and not roll.fits(participant, people[name])
        ]
    )

    stored = Stored()
    newcomers, updated = [], []
    runs: list[tuple[Participant, list[Trial]]] = []
    for name, person in people.items():
        participant = known.get(name) or roll.newcomer(name, person)
        if participant.state == State.WITHDRAWN:
            stored.withdrawn += 1
            continue

        earlier = roll.trials[participant.pk]
        added = [trial for item, trial in person.trials.items() if item not in earlier]
        stored.answers += len(added)
        if added:
            run = [*earlier.values(), *added]
            _take_details(participant, person)
            participant.machine_trials = len([trial for trial in run if trial.item_id in roll.machine_items])
            runs.append((participant, run))

        if name not in known:
            newcomers.append(participant)
        elif added:
            stored.continued += 1
        else:
            stored.repeats += 1
        if participant.imported_as:
            _take_status(participant, person, has_all_answers=earlier.keys() <= person.trials.keys())
            if name in known:
                updated.append(participant)

    stored.newcomers = len(newcomers)
    Participant.objects.bulk_create(newcomers, batch_size=500)
    for participant in updated:
        participant.save(update_fields=FROM_A_FILE)
    _save_runs(runs)
    return stored


def recount_cells(study: Study) -> None:
    trials = Trial.objects.counted().filter(participant__in=study.participants.counted())
    rows = trials.values_list("participant__condition", "item").annotate(Count("id"))
    judgments = {(condition, item): count for condition, item, count in rows}
    for cell in list(Cell.objects.filter(condition__study=study)):
        finished = judgments.get((cell.condition_id, cell.item_id), 0)
        if finished != cell.finished:
            Cell.objects.filter(pk=cell.pk).update(finished=finished)


class Roll:
    """Whom the study has, and what they answered."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.conditions = {condition.name: condition for condition in study.arms.all()}
        self.version = study.latest_version()
        self.machine_items = {pk for pk, item in shown_items(study).items() if item.is_machine}

        self.trials: dict[int | None, dict[int | None, Trial]] = defaultdict(dict)
        answered = Trial.objects.answered().filter(participant__study=study)
        for trial in answered.order_by("participant", "step").iterator():
            self.trials[trial.participant_id][trial.item_id] = trial

        self.by_id: dict[str, Participant] = {}
        self.without_id: dict[str, list[Participant]] = defaultdict(list)
        for participant in study.participants.all():
            self.by_id[participant.pseudonym] = self.by_id[participant.imported_as] = participant
            if participant.imported_as.startswith(ERASED):
                self.without_id[_fingerprint(self.trials[participant.pk].values())].append(participant)

    def find(self, name: str, person: Person) -> Participant | None:
        """Somebody whose id was erased is known by their answers, so that the same file never counts twice."""
        if participant := self.by_id.get(_imported_as(name)) or self.by_id.get(name):
            return participant
        alike = self.without_id.get(_fingerprint(person.trials.values())) if self.without_id else None
        return alike.pop() if alike else None

    def fits(self, participant: Participant, person: Person) -> bool:
        """Whether the file repeats or continues their run. If not, it means somebody else by the same id."""
        earlier = self.trials[participant.pk]
        if any(earlier[item].response != person.trials[item].response for item in person.trials if item in earlier):
            return False

        added = [trial for item, trial in person.trials.items() if item not in earlier]
        if not added:
            return True
        if not participant.imported_as or participant.condition_id != self.conditions[person.about["condition"]].pk:
            return False
        if any(participant.background.get(name, value) != value for name, value in person.background.items()):
            return False
        positions = Counter(trial.position for trial in [*earlier.values(), *added])
        return not (participant.order_known and person.order_known) or max(positions.values()) == 1

    def newcomer(self, name: str, person: Person) -> Participant:
        participant = Participant(
            study=self.study,
            version=self.version,
            imported_as=_imported_as(name),
            condition=self.conditions[person.about["condition"]],
            stage=Participant.Stage.END,
        )
        # Any other id may be a panel's, so it gets a pseudonym. Ours is one already.
        if PSEUDONYM.fullmatch(name):
            participant.pseudonym = name
        return participant


def _imported_as(name: str) -> str:
    """Enough to know a repeated import. The id itself may be a panel's, and is not kept."""
    return salted_hmac("imported", name, algorithm="sha256").hexdigest()


def _fingerprint(trials: Iterable[Trial]) -> str:
    return json.dumps({str(trial.item_id): [trial.response, trial.page_ms] for trial in trials}, sort_keys=True)


def _take_details(participant: Participant, person: Person) -> None:
    raised = {*participant.flags, *person.about.get("flags", "").split()}
    participant.flags = [flag for flag in FLAGS if flag in raised]
    participant.background |= person.background
    participant.device = participant.device or person.about.get("device", "")
    participant.order_known = participant.order_known and person.order_known


def _take_status(participant: Participant, person: Person, has_all_answers: bool) -> None:
    """A file's word stands. Without it, the number of their answers decides once all are stored."""
    status = person.about.get("status")
    if status is None:
        participant.state_inferred = participant.state_inferred or has_all_answers
        return

    participant.state_inferred = False
    participant.state = State.RUNNING if status == "unfinished" else State.FINISHED
    if status == "excluded" and not participant.ruling:
        participant.excluded, participant.ruling = True, Participant.Ruling.EXCLUDE
        participant.ruling_reason = "Excluded in the imported file."


def _save_runs(runs: list[tuple[Participant, list[Trial]]]) -> None:
    for participant, trials in runs:
        # New answers may belong between the earlier ones, whose steps then change.
        if any(trial.pk for trial in trials):
            participant.trials.all().delete()
        if participant.order_known:
            trials.sort(key=lambda trial: trial.position or 0)
        for step, trial in enumerate(trials, 1):
            trial.pk, trial.participant, trial.step = None, participant, step
            if not participant.order_known:
                trial.position = step
    Trial.objects.bulk_create((trial for _, trials in runs for trial in trials), batch_size=1000)
