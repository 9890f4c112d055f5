"""Making what was erased unreadable in the data folder.

With `secure_delete`, SQLite zeroes a deleted row. That leaves three chores:

- the write-ahead log still has the page as it was, until the log is emptied;
- each copy from before an upgrade still has the row;
- a row that once moved to another page may have left its bytes behind, until the database is rebuilt.

A chore that is due is an empty file in `wiping/`, so it outlives a crash and any process can do it.
"""

import contextlib
import logging
import sqlite3
import threading
import time
import uuid
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path

from django.conf import settings
from django.db import Error, connection, transaction
from django.dispatch import Signal
from filelock import FileLock

logger = logging.getLogger(__name__)

COPY_PREFIX = "before-upgrade-"
QUICK_REBUILD_BYTES = 50 * 2**20
"""Nobody can write during a rebuild, so a larger database waits until nobody is answering."""
READER_PATIENCE_MS = 100
"""Emptying the log holds up writers while it waits for readers, such as a backup."""
RETRY_SECONDS = 2
RETRY_AFTER_ERROR_SECONDS = 60

copy_opened = Signal()
"""Sent with `copy`, a connection to a copy of the database. A receiver erases there what it has erased since."""
somebody_waiting = Signal()
"""A receiver returns whether a long pause in writing would hold somebody up now."""


class Chore(StrEnum):
    EMPTY_LOG = "empty-log"
    CLEAN_COPIES = "clean-copies"
    REBUILD = "rebuild"


def wipe_after_commit(wait_seconds: float | None = 1) -> None:
    """Call it in the transaction that erases. What is not done within `wait_seconds` goes on in the background."""
    if connection.vendor != "sqlite":
        return
    for chore in Chore:
        _note(chore)

    def wipe_and_wait() -> None:
        thread = threading.Thread(target=wipe, daemon=True)
        thread.start()
        thread.join(wait_seconds)

    transaction.on_commit(wipe_and_wait)


def start_wiper() -> None:
    """Do the chores that had to wait, or that a stopped process left, for as long as this process lives."""

    def keep_wiping() -> None:
        while True:
            time.sleep(RETRY_SECONDS)
            if not wipe():
                time.sleep(RETRY_AFTER_ERROR_SECONDS)

    if connection.vendor == "sqlite":
        threading.Thread(target=keep_wiping, daemon=True).start()


def wipe() -> bool:
    """Do the chores that can be done now, in a thread of their own. Returns whether that went without an error."""
    if not any(map(_notes_of, Chore)):
        return True
    try:
        with FileLock(settings.DATA / "wiping.lock"):
            # While a reader keeps the log from being emptied, a rebuild would only make the log longer.
            if _attempt(Chore.EMPTY_LOG, _empty_log) and _attempt(Chore.REBUILD, _rebuild):
                _attempt(Chore.EMPTY_LOG, _empty_log)
            _attempt(Chore.CLEAN_COPIES, _clean_copies)
    except (Error, sqlite3.Error, OSError) as error:
        logger.warning("Erased data could not be wiped from the files yet: %s", error)
        return False
    finally:
        connection.close()
    return True


def _note(chore: Chore) -> None:
    folder = settings.DATA / "wiping"
    folder.mkdir(exist_ok=True)
    (folder / f"{chore}.{uuid.uuid4().hex}").touch()


def _notes_of(chore: Chore) -> list[Path]:
    return list(settings.DATA.glob(f"wiping/{chore}.*"))


def _attempt(chore: Chore, work: Callable[[], bool]) -> bool:
    """Whether the chore is out of the way."""
    notes = _notes_of(chore)
    if not notes:
        return True

    # A note is made before its erasure is committed. Taking the write lock waits for that commit.
    with transaction.atomic():
        pass

    if not work():
        return False
    for note in notes:
        note.unlink()
    return True


def _empty_log() -> bool:
    with contextlib.closing(sqlite3.connect(connection.settings_dict["NAME"], READER_PATIENCE_MS / 1000)) as database:
        database.execute("PRAGMA synchronous=FULL")
        # This one holds nobody up, and leaves the next little to do.
        database.execute("PRAGMA wal_checkpoint(PASSIVE)")
        busy, _, _ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy


def _rebuild() -> bool:
    is_large = Path(connection.settings_dict["NAME"]).stat().st_size > QUICK_REBUILD_BYTES
    if is_large and any(waiting for _, waiting in somebody_waiting.send(None)):
        return False

    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
    _note(Chore.EMPTY_LOG)
    return True


def _clean_copies() -> bool:
    for path in settings.DATA.glob(f"backups/{COPY_PREFIX}*.sqlite3"):
        try:
            _clean_copy(path)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            logger.warning("%s is deleted: it is damaged, so nothing can be erased in it.", path)
            path.unlink()
    return True


def _clean_copy(path: Path) -> None:
    with contextlib.closing(sqlite3.connect(path)) as copy:
        # This journal is deleted at each commit, even while another program has the copy open.
        copy.execute("PRAGMA journal_mode=DELETE")
        with copy:
            copy_opened.send(None, copy=copy)
        copy.execute("VACUUM")
