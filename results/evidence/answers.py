"""The table of answers as arrays."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from experiments.answers.table import AnswerTable, Person
from experiments.design.questions import CONFIDENCE, Value
from experiments.design.value import Include
from experiments.models import Participant
from results.evidence.subjects import Subjects
from results.statistics.verdicts import Verdicts


class AnswerColumns:
    """The table's cells, column by column. They take far less memory than its rows."""

    def __init__(self, table: AnswerTable) -> None:
        self.people: list[Person] = []
        self.pseudonym: list[str] = []
        self.item: list[int] = []
        self.position: list[int | None] = []
        self.said_machine: list[bool] = []
        self.is_right: list[bool] = []
        self.details: list[Mapping[str, Value]] = []

        says_machine = table.design.trial_type.verdicts
        for person, answers in table:
            self.people.append(person)
            for answer in answers:
                self.pseudonym.append(person.pseudonym)
                self.item.append(answer.item.pk)
                self.position.append(answer.position)
                self.said_machine.append(says_machine[answer.response])
                self.is_right.append(answer.is_right)
                self.details.append(answer.details)


class Answers:
    """The arrays have one entry per answer. A verdict's `person` is a place in `people`."""

    def __init__(self, table: AnswerTable, subjects: Subjects) -> None:
        columns = AnswerColumns(table)
        # In the order of the pseudonyms, so that an export that is imported again sums in the same order.
        self.people = sorted(columns.people, key=lambda person: person.pseudonym)
        number_of = {person.pseudonym: number for number, person in enumerate(self.people)}
        numbers = np.array([number_of[pseudonym] for pseudonym in columns.pseudonym], dtype=int)
        order = np.argsort(numbers, kind="stable")
        person = numbers[order]

        self.position = np.array(columns.position, dtype=float)[order]
        self.details = [columns.details[row] for row in order.tolist()]
        self.confidence = np.array([details.get(CONFIDENCE, np.nan) for details in self.details], dtype=float)

        place_of = {item.pk: place for place, item in enumerate(subjects.items)}
        item = np.array([place_of[pk] for pk in columns.item], dtype=int)[order]
        said_machine = np.array(columns.said_machine, dtype=float)[order]
        points = table.design.confidence_points or 1
        self.verdicts = Verdicts(
            item=item,
            story=subjects.story[item],
            person=person,
            is_machine=subjects.is_machine[item],
            said_machine=said_machine,
            correct=np.array(columns.is_right, dtype=float)[order],
            score=0.5 + (said_machine - 0.5) * self.confidence / points,
        )

        self.condition = np.array([each.condition for each in self.people], dtype=str)[person]
        self.order_known = np.array([each.order_known for each in self.people], dtype=bool)[person]
        self.flagged = np.array([bool(each.flags) for each in self.people], dtype=bool)[person]
        self.excluded = np.array([each.excluded for each in self.people], dtype=bool)[person]
        self.finished = np.array([each.state == Participant.State.FINISHED for each in self.people], dtype=bool)[person]

    def by(self, include: Include) -> np.ndarray:
        """For each answer, whether it is by one of these people."""
        if include == "counted":
            return self.finished & ~self.excluded
        if include == "finished":
            return self.finished
        return np.ones(len(self.verdicts), dtype=bool)

    def count_people(self, chosen: np.ndarray) -> int:
        return len(np.unique(self.verdicts.person[chosen]))


@dataclass(frozen=True)
class Votes:
    """For each item, the answers to all items about its article."""

    right: np.ndarray
    for_machine: np.ndarray
    total: np.ndarray

    @classmethod
    def of(cls, humans: Verdicts, subjects: Subjects) -> "Votes":
        articles = subjects.article[humans.item]
        right = np.bincount(articles, humans.correct, minlength=len(subjects))[subjects.article]
        total = np.bincount(articles, minlength=len(subjects))[subjects.article]
        return cls(right, np.where(subjects.is_machine, right, total - right), total)
