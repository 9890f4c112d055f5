"""Connections are kept open, so one can die while it is idle."""

from django.db import connection


def drop_if_lost() -> bool:
    """Whether the connection had died. The next query then opens a new one. The check takes a round trip."""
    lost = connection.connection is not None and not connection.is_usable()
    if lost:
        connection.close()
    return lost
