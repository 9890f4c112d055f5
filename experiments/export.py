"""A study's answers as a tidy table, a row per test trial."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from experiments import columns
from experiments.anonymising import anonymise
from experiments.design import design_of
from experiments.models import FullDownload, Study, Trial
from experiments.models.participant import status_of
from whowrote.articles.text.recipe import HUMAN

PEOPLE_PER_QUERY = 500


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


def response_rows(study: Study, *, everybody: bool = False, full: bool = False) -> Iterator[Sequence[object]]:
    """Finishers who are not excluded, unless `everybody`. Anonymised, unless `full`."""
    design, items = design_of(study), shown_items(study)
    on_trial, background = (
        [question.name for question in design.questions_on(page) if full or question.kind != "text"]
        for page in ("trial", "background")
    )
    chosen = study.participants.all() if everybody else study.participants.counted()
    told = ["pk", "pseudonym", "condition__name", "state", "excluded", "background", "device", "flags"]
    # Conditions keep the design's order. Pseudonyms are random, so the rows do not tell the order of arrival.
    answered = (
        chosen.filter(pk__in=Trial.objects.filter(position=1).exclude(answer="").values("participant"))
        if everybody
        else chosen
    )
    people = list(answered.order_by("condition", "pseudonym").values_list(*told, *columns.FULL_ONLY * full))
    answers = {person[0]: person[5] for person in people}
    answers = answers if full else anonymise(answers, design.questions_on("background"))
    mark = ["yes"] * (study.purpose != Study.Purpose.REAL)

    identity = [name for name in columns.IDENTITY if design.pairs or name != "second_article"]
    yield [
        *identity, "answer", *on_trial, *background, *columns.DERIVED, *columns.SIGNALS, *columns.PERSON, columns.SHARE,
        *columns.FULL_ONLY * full, *[columns.MARK] * len(mark),
    ]  # fmt: skip
    remaining = iter(people)
    while batch := list(islice(remaining, PEOPLE_PER_QUERY)):
        trials: dict[int, list[Any]] = {person[0]: [] for person in batch}
        rows = Trial.objects.filter(participant__in=list(trials), position__isnull=False).exclude(answer="")
        for row in rows.order_by("participant", "step").values_list(
            "participant", "position", "item", "answer", "details", *columns.SIGNALS
        ):
            trials[row[0]].append(row)
        for pk, pseudonym, condition, state, excluded, _, device, flags, *private in batch:
            start = (pseudonym, condition, status_of(state, excluded))
            own = [answers[pk].get(name) for name in background]
            end = (device, " ".join(flags), design.settings["machine_share"], *private, *mark)
            for (
                _,
                position,
                item,
                answer,
                details,
                page_ms,
                server_ms,
                copied,
                left_tab,
                translated,
            ) in trials[pk]:
                shown = items[item]
                yield (
                    *start, position, *shown[: 1 + design.pairs], answer, *map(details.get, on_trial), *own,
                    shown.story, shown.source, shown.generator, int((answer == "human") == (shown.source == HUMAN)),
                    page_ms, server_ms, int(copied), int(left_tab), int(translated), *end,
                )  # fmt: skip


def full_rows(study: Study, who: str) -> Iterator[Sequence[object]]:
    """Everything, with panel ids and free text. Each such download leaves a record."""
    FullDownload.objects.create(study=study, who=who)
    return response_rows(study, everybody=True, full=True)
