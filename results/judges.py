"""From stored answers and scores to the verdicts that the statistics take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from detectors.models import Run, Score
from experiments.design.frozen import design_of
from experiments.models import Study, Trial
from results.statistics.estimates import NOBODY
from results.statistics.pan import first_is_machine
from results.statistics.verdicts import Verdicts, verdict_of
from whowrote.articles.models import Pool
from whowrote.articles.text.recipe import HUMAN

HUMANS, MAJORITY = "humans", "majority"


class Subject(NamedTuple):
    """What a verdict is about: an article, or the first of a pair."""

    pk: int
    key: str
    digest: str
    source: str
    story: str
    second_key: str | None = None
    second_digest: str | None = None
    second_source: str | None = None


class Subjects:
    def __init__(self, rows: Iterable[Sequence[Any]]) -> None:
        # In the order of the ids, so that the same data sums in the same order in any study and database.
        self.rows = sorted((Subject(*row) for row in rows), key=lambda row: (row.key, row.second_key or ""))
        self.is_machine = np.array([row.source != HUMAN for row in self.rows], dtype=bool)
        self.story = _numbered([row.story for row in self.rows])
        self.generator = np.array([row.source if row.source != HUMAN else row.second_source or "" for row in self.rows])
        # Both orders of a pair are one thing to vote on.
        self.vote = _numbered(
            [row.second_key if row.second_key and row.source == HUMAN else row.key for row in self.rows]
        )

    @classmethod
    def of_study(cls, study: Study) -> "Subjects":
        own = ("key", "digest", "source")
        columns = [*(f"text__{name}" for name in (*own, "story")), *(f"second__{name}" for name in own)]
        return cls(study.items.filter(practice=False).values_list("pk", *columns))

    @classmethod
    def of_pool(cls, pool: Pool) -> "Subjects":
        articles = pool.articles.usable().filter(split="test")
        return cls(articles.values_list("pk", "key", "digest", "source", "story"))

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
        first = np.array([scores.get((row.key, row.digest), np.nan) for row in self.rows])
        if not any(row.second_key for row in self.rows):
            return first
        second = np.array([scores.get((row.second_key or "", row.second_digest or ""), np.nan) for row in self.rows])
        return np.where(np.isnan(first + second), np.nan, first_is_machine(first, second))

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

    def __init__(self, study: Study, subjects: Subjects) -> None:
        design = design_of(study)
        # In the order of the pseudonyms, so that an export that is imported again sums in the same order.
        facts = ("pk", "state", "excluded", "flags", "order_known", "condition__name", "background")
        self.people = list(study.participants.order_by("pseudonym").values(*facts))
        person_of = {person["pk"]: index for index, person in enumerate(self.people)}
        item_of = {row.pk: index for index, row in enumerate(subjects.rows)}
        trials = Trial.objects.filter(participant__study=study, position__isnull=False).exclude(answer="")
        # Someone who arrived after the participants were read is left for the next look.
        rows = sorted(
            (person_of[participant], position, item_of[item], answer == "machine", details)
            for participant, position, item, answer, details in trials.values_list(
                "participant", "position", "item", "answer", "details"
            )
            if participant in person_of
        )
        person, self.position, item, said = (np.array([row[i] for row in rows], dtype=int) for i in range(4))
        self.details = [row[4] for row in rows]
        self.confidence = np.array([row[4].get("confidence", np.nan) for row in rows], dtype=float)
        self.points = design.confidence_points or 1
        signed = 0.5 + np.where(said, 0.5, -0.5) * self.confidence / self.points
        self.verdicts = subjects.verdicts(item, said.astype(float), signed, person)
        self.condition = np.array([each["condition__name"] for each in self.people], dtype=str)[person]
        self.order_known = np.array([each["order_known"] for each in self.people], dtype=bool)[person]
        self.flagged = np.array([bool(each["flags"]) for each in self.people], dtype=bool)[person]
        self.finished = np.array([each["state"] == "finished" for each in self.people], dtype=bool)[person]
        self.counted = self.finished & ~np.array([each["excluded"] for each in self.people], dtype=bool)[person]


def _numbered(names: Sequence[str]) -> np.ndarray:
    return np.unique(np.array(names, dtype=str), return_inverse=True)[1]
