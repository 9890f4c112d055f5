"""Carrying withdrawals and erased ids over to the copies of the database from before an upgrade.

A copy has an earlier version's tables, and that version must still open it. So this is SQL, and it only takes away.
"""

import json
import sqlite3
from typing import Any

from experiments.answers.personal import ALL_IDENTIFIERS, IP_ADDRESS, holds_any, identifies_people
from experiments.models import Participant, Trial
from experiments.models.participant import ERASED
from whowrote.articles.models import digest_of

UNCOUNT = """
    UPDATE experiments_cell SET finished = finished - 1
    WHERE (condition_id, item_id) IN (
        SELECT person.condition_id, trial.item_id
        FROM experiments_participant person JOIN experiments_trial trial ON trial.participant_id = person.id
        WHERE person.id = ? AND person.state = 'finished' AND NOT person.excluded AND trial.position IS NOT NULL
    )
"""
WITHDRAW = """
    UPDATE experiments_participant
    SET withdrew_after_finishing = withdrew_after_finishing OR state = 'finished',
        state = 'withdrawn', stage = 'end', background = '{}', flags = '[]', device = '', seconds = NULL
    WHERE id = ?
"""
UNLIST = "UPDATE experiments_question SET kind = 'text', options = '' WHERE study_id = ? AND name = ?"
REFREEZE = "UPDATE experiments_study SET design = ?, design_hash = ? WHERE id = ?"


def is_somebody_answering(**kwargs: Any) -> bool:
    return Participant.objects.present().exists()


def erase_in_copy(*, copy: sqlite3.Connection, **kwargs: Any) -> None:
    if not _has_table(copy, "experiments_participant"):
        return

    # The pseudonym tells a person from somebody else who has their row's number after a restore.
    copied = set(copy.execute("SELECT id, pseudonym FROM experiments_participant"))
    people = {person.pk: person for person in Participant.objects.all() if (person.pk, person.pseudonym) in copied}

    for pk, person in people.items():
        if not person.panel_id:
            copy.execute("UPDATE experiments_participant SET panel_id = '' WHERE id = ?", [pk])
        if person.imported_as.startswith(ERASED):
            copy.execute("UPDATE experiments_participant SET imported_as = ? WHERE id = ?", [person.imported_as, pk])
        if person.state == Participant.State.WITHDRAWN:
            copy.execute(UNCOUNT, [pk])
            copy.execute("DELETE FROM experiments_trial WHERE participant_id = ?", [pk])
            copy.execute(WITHDRAW, [pk])
        _erase_personal(copy, "experiments_participant", "background", pk, person.background)

    for pk, participant, details in Trial.objects.values_list("pk", "participant", "details").iterator():
        if participant in people:
            _erase_personal(copy, "experiments_trial", "details", pk, details)

    _erase_listed_addresses(copy)


def _erase_personal(copy: sqlite3.Connection, table: str, column: str, pk: int, now: dict[str, Any]) -> None:
    """Only what says who somebody is follows the database: the copy is there in case a migration loses answers."""
    row = copy.execute(f"SELECT {column} FROM {table} WHERE id = ?", [pk]).fetchone()
    then = json.loads(row[0]) if row else {}

    kept = {}
    for question, answer in then.items():
        if answer == now.get(question) or not _is_personal(question, str(answer)):
            kept[question] = answer
        elif question in now:
            kept[question] = now[question]

    if kept != then:
        copy.execute(f"UPDATE {table} SET {column} = ? WHERE id = ?", [json.dumps(kept), pk])


def _is_personal(question: str, answer: str) -> bool:
    return identifies_people(question, [answer], ALL_IDENTIFIERS) or holds_any(answer, ALL_IDENTIFIERS)


def _erase_listed_addresses(copy: sqlite3.Connection) -> None:
    """An import of format 1 made the IP addresses that several people shared into a question's options."""
    if not _has_table(copy, "experiments_question"):
        return
    for pk, stored in copy.execute("SELECT id, design FROM experiments_study WHERE opened_at IS NOT NULL").fetchall():
        design = json.loads(stored)
        for question in design["questions"]:
            name = question["name"]
            if question["label"] == name and holds_any(question["options"], [IP_ADDRESS]):
                question.update(kind="text", options="")
                document = json.dumps(design, indent=1, sort_keys=True) + "\n"
                copy.execute(UNLIST, [pk, name])
                copy.execute(REFREEZE, [document, digest_of(document), pk])


def _has_table(copy: sqlite3.Connection, name: str) -> bool:
    return bool(copy.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone())
