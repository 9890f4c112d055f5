"""A study's answers as one tidy table. The export and every result are made from it."""

import json
from array import array
from collections.abc import Container, Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import Exists, IntegerField, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast

from experiments.design.items import ShownItem, shown_items
from experiments.design.questions import Value
from experiments.design.value import Include
from experiments.design.versions import design_of
from experiments.models import Participant, Study, Trial
from experiments.models.participant import status_of

PEOPLE_PER_QUERY = 500
INCLUDED = {
    "counted": Q(state=Participant.State.FINISHED, excluded=False),
    "finished": Q(state=Participant.State.FINISHED),
    "everybody": Q(),
}


class Person(NamedTuple):
    """Not anonymised."""

    pk: int
    pseudonym: str
    condition: str
    version: int
    state: str
    excluded: bool
    background: Mapping[str, Value]
    device: str
    flags: list[str]
    order_known: bool
    panel_id: str
    started_at: datetime | None
    consent_version: str
    ruling: str
    ruling_reason: str

    @property
    def status(self) -> str:
        return status_of(self.state, self.excluded)


class Answer(NamedTuple):
    """To a trial that counts. What was not measured is None."""

    item: ShownItem
    position: int | None
    response: str
    is_right: bool
    details: Mapping[str, Value]
    page_ms: int | None
    server_ms: int | None
    copied: int | None
    left_tab: int | None
    translated: int | None


class AnswerTable:
    """The people who have answered, by condition and pseudonym, and each one's answers in the order of their run.

    Pseudonyms are random, so the order does not tell who came first. It holds a few hundred people at a time.
    """

    def __init__(self, study: Study, include: Include = "counted", among: Container[int] | None = None) -> None:
        """`among` holds the ids of those whom an analysis took, and keeps out whoever has finished since."""
        self.study, self.design, self.items = study, design_of(study), shown_items(study)
        has_answers = Exists(Trial.objects.answered().filter(participant=OuterRef("pk")))
        people = study.participants.filter(INCLUDED[include], has_answers).order_by("condition", "pseudonym")
        ids = people.values_list("pk", flat=True).iterator()
        self.ids = array("q", (pk for pk in ids if among is None or pk in among))

    def backgrounds(self) -> Iterator[Mapping[str, Value]]:
        for ids in self._batches():
            yield from self._people(ids).values_list("background", flat=True)

    def __iter__(self) -> Iterator[tuple[Person, list[Answer]]]:
        trial_type = self.design.trial_type
        details_of = lru_cache(maxsize=1000)(json.loads)
        renamed = {"condition": "condition__name", "version": "version__number"}
        facts = [renamed.get(name, name) for name in Person._fields]
        # Cast, so that Django does not convert each value in Python.
        flags: list[Any] = [Cast(name, IntegerField()) for name in ("copied", "left_tab", "translated")]
        cells: list[Any] = [
            "participant",
            "item",
            "position",
            "response",
            Cast("details", TextField()),
            "page_ms",
            "server_ms",
        ]

        for ids in self._batches():
            people = {row[0]: Person(*row) for row in self._people(ids).values_list(*facts)}
            answers: dict[int, list[Answer]] = {pk: [] for pk in ids}
            trials = Trial.objects.answered().filter(participant__in=ids).order_by("participant", "step")
            for pk, item_id, position, response, details, *measured in trials.values_list(*cells, *flags):
                item = self.items[item_id]
                is_right = trial_type.is_right(item.texts, response)
                place = position if people[pk].order_known else None
                answers[pk].append(Answer(item, place, response, is_right, details_of(details), *measured))
            # Somebody who has withdrawn in the meantime has none.
            yield from ((people[pk], answers[pk]) for pk in ids if answers[pk])

    def _batches(self) -> Iterator[list[int]]:
        for first in range(0, len(self.ids), PEOPLE_PER_QUERY):
            yield self.ids[first : first + PEOPLE_PER_QUERY].tolist()

    def _people(self, ids: list[int]) -> QuerySet[Participant]:
        return Participant.objects.filter(pk__in=ids)
