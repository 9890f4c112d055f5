"""A study's answers as a tidy table, a row per test trial."""

import json
from array import array
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from django.db.models import Exists, IntegerField, OuterRef, Q, TextField
from django.db.models.functions import Cast

from experiments.answers import columns
from experiments.answers.anonymising import anonymiser
from experiments.design.frozen import design_of
from experiments.models import FullDownload, Participant, Study, Trial
from experiments.models.participant import status_of
from whowrote.articles.text.recipe import HUMAN
from whowrote.options import option

PEOPLE_PER_QUERY = 500

Include = Literal["counted", "finished", "everybody"]
INCLUDED = {
    "counted": Q(state=Participant.State.FINISHED, excluded=False),
    "finished": Q(state=Participant.State.FINISHED),
    "everybody": Q(),
}


@dataclass(frozen=True)
class Population:
    """Whose answers an export or an analysis takes."""

    include: Include = option(
        "counted",
        main=True,
        label="Participants",
        help="Finishers who are not excluded, all finishers, or unfinished runs too.",
    )


class Shown(NamedTuple):
    article: str
    second_article: str | None
    story: str
    source: str
    second_source: str | None

    @property
    def generator(self) -> str:
        return next((source for source in (self.source, self.second_source) if source and source != HUMAN), "")


def shown_items(study: Study) -> dict[int, Shown]:
    rows = study.items.values_list("pk", "text__key", "second__key", "text__story", "text__source", "second__source")
    return {row[0]: Shown(*row[1:]) for row in rows}


def response_rows(
    study: Study, include: Include = "counted", *, full: bool = False, among: Container[int] | None = None
) -> Iterator[Sequence[object]]:
    """Anonymised among exactly the people in the file, unless `full`.

    `among` holds the ids of those whom an analysis took, and keeps out whoever has finished since.
    """
    design, items = design_of(study), shown_items(study)
    on_trial, background = (
        [question.name for question in design.questions_on(page) if full or question.kind != "text"]
        for page in ("trial", "background")
    )
    answered = Trial.objects.filter(position__isnull=False).exclude(answer="")
    chosen = study.participants.filter(INCLUDED[include], Exists(answered.filter(participant=OuterRef("pk"))))
    order = array("q")

    def backgrounds() -> Iterator[dict[str, Any]]:
        # Conditions keep the design's order. Pseudonyms are random, so the rows do not tell the order of arrival.
        for pk, answers in chosen.order_by("condition", "pseudonym").values_list("pk", "background").iterator():
            if among is None or pk in among:
                order.append(pk)
                yield answers

    anonymise = anonymiser(backgrounds(), design.questions_on("background"))
    points = [design.confidence_points] if design.confidence_points else []
    mark = ["yes"] * (study.purpose != Study.Purpose.REAL)
    identity = [name for name in columns.IDENTITY if design.pairs or name != "second_article"]
    yield [
        *identity, "answer", *on_trial, *background, *columns.DERIVED, *columns.SIGNALS, *columns.PERSON, columns.SHARE,
        *[columns.POINTS] * len(points), *columns.FULL_ONLY * full, *[columns.MARK] * len(mark),
    ]  # fmt: skip

    @lru_cache(maxsize=1000)
    def details_of(stored: str) -> tuple[object, ...]:
        return tuple(map(json.loads(stored).get, on_trial))

    about = {
        pk: (s[: 1 + design.pairs], (s.story, s.source, s.generator), s.source == HUMAN) for pk, s in items.items()
    }
    told = ["pseudonym", "condition__name", "state", "excluded", "background", "device", "flags", "order_known"]
    # Cast, so that Django does not convert each value in Python.
    signals: list[Any] = [*columns.SIGNALS[:2], *(Cast(name, IntegerField()) for name in columns.SIGNALS[2:])]
    for first in range(0, len(order), PEOPLE_PER_QUERY):
        trials: dict[int, list[Any]] = {pk: [] for pk in order[first : first + PEOPLE_PER_QUERY]}
        batch = study.participants.filter(pk__in=list(trials)).values_list("pk", *told, *columns.FULL_ONLY * full)
        people = {person[0]: person[1:] for person in batch}
        rows = answered.filter(participant__in=list(trials)).order_by("participant", "step")
        for row in rows.values_list(
            "participant", "position", "item", "answer", Cast("details", TextField()), *signals
        ):
            trials[row[0]].append(row)
        for pk, own_trials in trials.items():
            pseudonym, condition, state, excluded, answers, device, flags, order_known, *private = people[pk]
            start = (pseudonym, condition, status_of(state, excluded))
            own = tuple(map((answers if full else anonymise(answers)).get, background))
            end = (device, " ".join(flags), design.settings["machine_share"], *points, *private, *mark)
            for _, position, item, answer, details, *measured in own_trials:
                ids, origin, by_human = about[item]
                correct = int((answer == "human") == by_human)
                place = position if order_known else None
                yield (*start, place, *ids, answer, *details_of(details), *own, *origin, correct, *measured, *end)


def full_rows(study: Study, who: str) -> Iterator[Sequence[object]]:
    """Everything, with panel ids and free text. Each such download leaves a record."""
    FullDownload.objects.create(study=study, who=who)
    return response_rows(study, "everybody", full=True)
