"""From stored answers and scores to the verdicts that the statistics take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from detectors.models import Run, Score
from experiments.answers.table import AnswerTable
from experiments.design.items import ShownItem, ShownText
from experiments.trials import DEFAULT_TRIAL_TYPE, TRIAL_TYPES
from experiments.trials.interface import TrialType
from results.statistics.estimates import NOBODY
from results.statistics.verdicts import Verdicts, verdict_of
from whowrote.articles.models import Pool

HUMANS, MAJORITY = "humans", "majority"


class Subjects:
    """What the verdicts are about: a study's items, or a pool's test articles one by one."""

    def __init__(self, items: Iterable[ShownItem], trial_type: TrialType) -> None:
        # In the order of the ids, so that the same data sums in the same order in any study and database.
        self.rows, self.trial_type = sorted(items, key=lambda item: item.keys), trial_type
        self.is_machine = np.array([row.is_machine for row in self.rows], dtype=bool)
        self.story = _numbered([row.story for row in self.rows])
        self.generator = np.array([row.generator for row in self.rows])
        self.vote = _numbered([row.subject for row in self.rows])

    @classmethod
    def of_pool(cls, pool: Pool) -> "Subjects":
        alone = TRIAL_TYPES[DEFAULT_TRIAL_TYPE]
        articles = pool.articles.usable().filter(split="test").values_list("pk", *ShownText._fields)
        return cls((ShownItem.of(pk, (ShownText(*facts),), alone) for pk, *facts in articles), alone)

    def generators(self) -> list[str]:
        return sorted(set(self.generator.tolist()) - {""})

    def verdicts(
        self, item: np.ndarray, said: np.ndarray, score: np.ndarray, person: np.ndarray | None = None
    ) -> Verdicts:
        person = np.full(len(item), NOBODY) if person is None else person
        return Verdicts(item, self.story[item], person, self.is_machine[item], said, score)

    def scored(self, item: np.ndarray, chances: np.ndarray) -> Verdicts:
        return self.verdicts(item, verdict_of(chances[item]), chances[item])

    def chances(self, scores: dict[tuple[str, str], float]) -> np.ndarray:
        """A detector's p_machine for each subject, NaN where it has not scored the exact body."""
        by_text = [[scores.get((text.key, text.digest), np.nan) for text in row.texts] for row in self.rows]
        return self.trial_type.p_machine(np.array(by_text)) if by_text else np.empty(0)

    def votes(self, humans: Verdicts) -> tuple[np.ndarray, np.ndarray]:
        """For each subject, the right answers and all answers."""
        right, total = (np.bincount(self.vote[humans.item], w, len(self.rows)) for w in (humans.correct, None))
        return right[self.vote], total[self.vote]

    def majority(self, humans: Verdicts) -> Verdicts:
        """The score is the share of votes for machine, so a tie is undecided."""
        right, total = self.votes(humans)
        share = np.where(self.is_machine, right, total - right) / np.maximum(1, total)
        return self.scored(np.unique(humans.item), share)


@dataclass
class Detector:
    run: Run
    chances: np.ndarray
    abstained: set[tuple[str, str]] = field(default_factory=set)


def detectors_on(pool: Pool, subjects: Subjects) -> list[Detector]:
    runs = list(pool.detector_runs.defer("trained_on", "curves"))
    scores: dict[int, dict[tuple[str, str], float]] = {run.pk: {} for run in runs}
    abstained: dict[int, set[tuple[str, str]]] = {run.pk: set() for run in runs}
    rows = Score.objects.filter(run__in=runs, variant="").values_list(
        "run", "article", "digest", "p_machine", "abstained"
    )
    for run, key, digest, chance, abstention in rows:
        scores[run][key, digest] = chance
        if abstention:
            abstained[run].add((key, digest))
    return [Detector(run, subjects.chances(scores[run.pk]), abstained[run.pk]) for run in runs]


class Answers:
    """Every answer to a test trial, of every participant, with what selects among them."""

    def __init__(self, table: AnswerTable, subjects: Subjects) -> None:
        # In the order of the pseudonyms, so that an export that is imported again sums in the same order.
        runs = sorted(table, key=lambda run: run[0].pseudonym)
        self.people = [person for person, _ in runs]
        answers = [answer for _, own in runs for answer in own]
        person = np.repeat(np.arange(len(runs)), [len(own) for _, own in runs])

        item_of = {row.pk: index for index, row in enumerate(subjects.rows)}
        item = np.array([item_of[answer.item.pk] for answer in answers], dtype=int)
        said = np.array([subjects.trial_type.verdicts[answer.response] for answer in answers], dtype=bool)
        self.position = np.array([answer.position for answer in answers], dtype=float)
        self.details = [answer.details for answer in answers]
        self.confidence = np.array([details.get("confidence", np.nan) for details in self.details], dtype=float)
        self.points = table.design.confidence_points or 1
        signed = 0.5 + np.where(said, 0.5, -0.5) * self.confidence / self.points
        self.verdicts = subjects.verdicts(item, said.astype(float), signed, person)
        self.condition = np.array([each.condition for each in self.people], dtype=str)[person]
        self.order_known = np.array([each.order_known for each in self.people], dtype=bool)[person]
        self.flagged = np.array([bool(each.flags) for each in self.people], dtype=bool)[person]
        self.finished = np.array([each.state == "finished" for each in self.people], dtype=bool)[person]
        self.counted = self.finished & ~np.array([each.excluded for each in self.people], dtype=bool)[person]


def _numbered(names: Sequence[str]) -> np.ndarray:
    return np.unique(np.array(names, dtype=str), return_inverse=True)[1]
