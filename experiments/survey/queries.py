"""The five statements of a trial, as SQL. Building them with the ORM costs more than all the rest of the page."""

import json
from datetime import UTC, datetime
from typing import Any

from django.db import connection

FIND_RUN = """
    SELECT p.id, s.id, s.opened_at, s.purpose, c.name, p.state, p.stage, p.step, p.stepped_at, p.token, p.in_lab
    FROM experiments_participant p
    JOIN experiments_study s ON s.id = p.study_id
    JOIN experiments_condition c ON c.id = p.condition_id
    WHERE (p.token = %(link)s OR p.pass_token = %(link)s) AND s.slug = %(slug)s
"""
READ_TRIAL = """
    SELECT t.expected, t.answer, a.headline, a.subheading, a.source, a.body, b.headline, b.subheading, b.body
    FROM experiments_trial t
    LEFT JOIN experiments_item i ON i.id = t.item_id
    LEFT JOIN articles_snapshot a ON a.id = i.text_id
    LEFT JOIN articles_snapshot b ON b.id = i.second_id
    WHERE t.participant_id = %(pk)s AND t.step = %(step)s
"""
MOVE_ON = """
    UPDATE experiments_participant
    SET stage = %(new_stage)s, step = %(new_step)s, stepped_at = %(now)s, present_until = %(until)s
    WHERE id = %(pk)s AND stage = %(stage)s AND step = %(step)s
"""
SAVE_ANSWER = """
    UPDATE experiments_trial
    SET answer = %(answer)s, details = %(details)s, page_ms = %(page_ms)s, server_ms = %(server_ms)s,
        copied = %(copied)s, left_tab = %(left_tab)s, translated = %(translated)s
    WHERE participant_id = %(pk)s AND step = %(step)s
"""
STAY_PRESENT = """
    UPDATE experiments_participant SET present_until = %(until)s
    WHERE (token = %(link)s OR pass_token = %(link)s) AND state = 'running'
"""


def read(statement: str, **values: Any) -> list[Any]:
    """The one row, or an empty list. SQLite gives times without their zone."""
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        row = cursor.fetchone() or ()
    return [cell.replace(tzinfo=UTC) if isinstance(cell, datetime) and not cell.tzinfo else cell for cell in row]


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
