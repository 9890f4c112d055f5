"""The four statements of a trial, as SQL. Building them with the ORM costs more than all the rest of the page."""

import json
from datetime import UTC, datetime
from typing import Any

from django.db import OperationalError, connection

FIND_RUN = """
    SELECT p.id, s.id, s.opened_at, s.purpose, c.name, p.state, p.stage, p.step, p.stepped_at, p.token, p.in_lab,
        t.expected, t.answer, a.headline, a.subheading, a.source, a.body, b.headline, b.subheading, b.body
    FROM experiments_participant p
    JOIN experiments_study s ON s.id = p.study_id
    JOIN experiments_condition c ON c.id = p.condition_id
    LEFT JOIN experiments_trial t ON t.participant_id = p.id AND t.step = p.step
    LEFT JOIN experiments_item i ON i.id = t.item_id
    LEFT JOIN articles_snapshot a ON a.id = i.text_id
    LEFT JOIN articles_snapshot b ON b.id = i.second_id
    WHERE (p.token = %(link)s OR p.pass_token = %(link)s) AND s.slug = %(slug)s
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
    with _execute(statement, values) as cursor:
        row = cursor.fetchone() or ()
    return [cell.replace(tzinfo=UTC) if isinstance(cell, datetime) and not cell.tzinfo else cell for cell in row]


def write(statement: str, **values: Any) -> bool:
    """Whether it changed a row."""
    for name, value in values.items():
        if isinstance(value, datetime):
            values[name] = connection.ops.adapt_datetimefield_value(value)
        elif isinstance(value, dict):
            values[name] = json.dumps(value)
    with _execute(statement, values) as cursor:
        return cursor.rowcount > 0


def _execute(statement: str, values: dict[str, Any]) -> Any:
    if connection.vendor != "postgresql":
        cursor = connection.cursor()
        cursor.execute(statement, values)
        return cursor
    # Django would ask first whether the connection is alive. These statements are safe to send twice instead.
    connection.health_check_done = True
    try:
        return _execute_prepared(statement, values)
    except OperationalError:
        if connection.in_atomic_block:
            raise
        connection.close()
        return _execute_prepared(statement, values)


def _execute_prepared(statement: str, values: dict[str, Any]) -> Any:
    """Django's cursor has PostgreSQL plan each statement anew, which costs more than running it."""
    import psycopg

    connection.ensure_connection()
    with connection.wrap_database_errors:
        return psycopg.Cursor(connection.connection).execute(statement, values, prepare=True)
