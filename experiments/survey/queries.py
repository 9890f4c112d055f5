"""The statements of a trial, as SQL. Building them with the ORM costs more than all the rest of the page."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import connection

# A row for each text of the current trial, or one row without a text.
FIND_RUN = """
    SELECT p.id, s.purpose, v.hash, c.name, p.state, p.stage, p.step, p.stepped_at, p.token, p.in_lab,
        t.expected, t.response, a.key, a.source, a.headline, a.subheading, a.body, a.given
    FROM experiments_participant p
    JOIN experiments_study s ON s.id = p.study_id
    JOIN experiments_version v ON v.id = p.version_id
    JOIN experiments_arm c ON c.id = p.condition_id
    LEFT JOIN experiments_trial t ON t.participant_id = p.id AND t.step = p.step
    LEFT JOIN experiments_itemtext i ON i.item_id = t.item_id
    LEFT JOIN articles_snapshot a ON a.id = i.snapshot_id
    WHERE (p.token = %(link)s OR p.pass_token = %(link)s) AND s.slug = %(slug)s
    ORDER BY i.place
"""
MOVE_ON = """
    UPDATE experiments_participant
    SET stage = %(new_stage)s, step = %(new_step)s, stepped_at = %(now)s, present_until = %(until)s
    WHERE id = %(pk)s AND stage = %(stage)s AND step = %(step)s
"""
SAVE_ANSWER = """
    UPDATE experiments_trial
    SET response = %(response)s, details = %(details)s, page_ms = %(page_ms)s, server_ms = %(server_ms)s,
        copied = %(copied)s, left_tab = %(left_tab)s, translated = %(translated)s
    WHERE participant_id = %(pk)s AND step = %(step)s
"""
STAY_PRESENT = """
    UPDATE experiments_participant SET present_until = %(until)s
    WHERE (token = %(link)s OR pass_token = %(link)s) AND state = 'running'
"""


def read(statement: str, **values: Any) -> list[Sequence[Any]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall()


def write(statement: str, **values: Any) -> bool:
    """Whether it changed a row."""
    for name, value in values.items():
        if isinstance(value, datetime):
            values[name] = connection.ops.adapt_datetimefield_value(value)
        elif isinstance(value, dict):
            values[name] = json.dumps(value)
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.rowcount > 0
