"""Answers that were collected elsewhere, or exported from another study."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Count

from experiments.answers import columns
from experiments.answers.adapting import freeze_around
from experiments.answers.finishing import Finishing, settle_finishers
from experiments.answers.rows import Person, read_people
from experiments.answers.sheet import read_sheet
from experiments.answers.storing import Stored, recount_cells, store_people
from experiments.assignment.places import settle_state
from experiments.design.items import shown_items
from experiments.design.value import FLAGS
from experiments.design.versions import design_of, whole_design
from experiments.models import Study, Trial
from whowrote.errors import Refusal
from whowrote.tables.reader import File
from whowrote.tables.reading import AS_FOUND, Reading

NOTABLE_SKEW = 5
"""Percentage points between the file's share of machine articles and the design's."""


@transaction.atomic
def import_responses(study: Study, file: File, reading: Reading = AS_FOUND) -> str:
    """All or nothing. A draft is frozen around the file, and stays closed. Says what was taken and what was not."""
    study.lock()
    study.refresh_from_db()
    sheet = read_sheet(file, reading, whole_design(study).questions)
    if columns.MARK in sheet.ours and study.purpose == Study.Purpose.REAL:
        raise Refusal("This file comes from a rehearsal. Simulated answers cannot enter a real study.")

    adaptations = freeze_around(study, sheet) if study.is_draft else []
    people = read_people(study, sheet)
    # Storing numbers the trials that have no position.
    gaps = _gaps(people.values())
    stored = store_people(study, people)
    finishing = settle_finishers(study)
    recount_cells(study)
    settle_state(study)

    return " ".join(
        [
            *_additions(study, stored),
            *_short_runs(finishing),
            *gaps,
            *_skew(study),
            *adaptations,
            *sheet.account(design_of(study).questions),
        ]
    )


def _participants(count: int) -> str:
    return "1 participant" if count == 1 else f"{count:,} participants"


def _additions(study: Study, stored: Stored) -> list[str]:
    sentences = [
        f"Added {stored.answers:,} answers from {_participants(stored.newcomers + stored.continued)} to {study}."
    ]
    if stored.continued:
        sentences.append(f"For {_participants(stored.continued)}, they continue a run from an earlier file.")
    if stored.repeats:
        sentences.append(f"{_participants(stored.repeats)} {'was' if stored.repeats == 1 else 'were'} there already.")
    if stored.withdrawn:
        sentences.append(f"Left out {_participants(stored.withdrawn)} who withdrew from the study.")
    return sentences


def _short_runs(finishing: Finishing) -> list[str]:
    too_few = f"with fewer than {finishing.full_run:,} answers"
    sentences = []
    if finishing.unfinished:
        sentences.append(
            f"The study has {_participants(finishing.unfinished)} {too_few}: they are unfinished, and left out of "
            "the results. To say otherwise, import the file again with a column status."
        )
    if finishing.short_finishers:
        sentences.append(
            f"The results include {_participants(finishing.short_finishers)} {too_few}, whose status is finished."
        )
    return sentences


def _gaps(people: Collection[Person]) -> list[str]:
    sentences = []
    if unordered := [person for person in people if not person.order_known]:
        sentences.append(f"Positions are missing for {_participants(len(unordered))}, so their order is unknown.")

    flags = {flag for person in people for flag in person.about.get("flags", "").split()}
    if unknown := sorted(flags - FLAGS.keys()):
        sentences.append(f"Unknown flags left out: {', '.join(unknown)}.")
    return sentences


def _skew(study: Study) -> list[str]:
    block = design_of(study).block
    answers = Trial.objects.answered().filter(participant__study=study)
    by_item = dict(answers.values_list("item").annotate(Count("id")))
    if not by_item or block.kind.fixed_share:
        return []
    on_machine = sum(by_item.get(pk, 0) for pk, item in shown_items(study).items() if item.is_machine)
    share = 100 * on_machine / sum(by_item.values())
    if abs(share - block.machine_share) <= NOTABLE_SKEW:
        return []
    return [
        f"{share:.0f}% of its answers are on machine articles, and results are weighted to the design's "
        f"{block.machine_share}%."
    ]
