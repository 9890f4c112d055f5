"""Carrying withdrawals and erased ids over to the copies of the database from before an upgrade.

A copy has an earlier version's tables, and that version must still open it. So this is SQL, and it only takes away.
"""

import json
import sqlite3
from typing import Any

from experiments.models import Participant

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
        state = 'withdrawn', stage = 'end', flags = '[]', device = '', seconds = NULL
    WHERE id = ?
"""


def is_somebody_answering(**kwargs: Any) -> bool:
    return Participant.objects.present().exists()


def erase_in_copy(*, copy: sqlite3.Connection, **kwargs: Any) -> None:
    if not copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'experiments_participant'").fetchone():
        return

    # The pseudonym tells a person from somebody else who has their row's number after a restore.
    rows = copy.execute("SELECT id, pseudonym, panel_id, background FROM experiments_participant")
    copied = {(pk, pseudonym): (panel_id, background) for pk, pseudonym, panel_id, background in rows}

    for person in Participant.objects.only("pseudonym", "state", "panel_id", "background").iterator():
        if (person.pk, person.pseudonym) not in copied:
            continue
        panel_id, background = copied[person.pk, person.pseudonym]
        kept = {name: answer for name, answer in json.loads(background).items() if name in person.background}
        copy.execute(
            "UPDATE experiments_participant SET panel_id = ?, background = ? WHERE id = ?",
            [panel_id if person.panel_id else "", json.dumps(kept), person.pk],
        )

        if person.state == Participant.State.WITHDRAWN:
            copy.execute(UNCOUNT, [person.pk])
            copy.execute("DELETE FROM experiments_trial WHERE participant_id = ?", [person.pk])
            copy.execute(WITHDRAW, [person.pk])
