"""Writing a file that appears whole or not at all, even if the process is killed. Only its owner can read it."""

import contextlib
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import IO

DRAFT_PREFIX = ".whowrote-draft-"
ABANDONED_AFTER_SECONDS = 600


@contextlib.contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """The file has no name while it is written, so the system frees it when its process dies."""
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/stdout, must not be replaced.
        with path.open("wb") as device:
            yield device
        return

    path = path.resolve()
    with _nameless_file(path.parent) as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
        _give_name(stream, path)


def _nameless_file(folder: Path) -> IO[bytes]:
    try:
        # tempfile does the same, but adds a flag that forbids naming the file later.
        return open(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600), "w+b")
    except (AttributeError, OSError):  # Not Linux, or a file system without it.
        return tempfile.TemporaryFile(dir=folder)


def _give_name(stream: IO[bytes], path: Path) -> None:
    if _link(stream, path):
        return

    # Only a rename can replace a file in one step.
    draft = path.with_name(DRAFT_PREFIX + uuid.uuid4().hex)
    _remove_abandoned_drafts(path.parent)
    try:
        if not _link(stream, draft):
            _copy(stream, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _link(stream: IO[bytes], path: Path) -> bool:
    try:
        # Python follows the link in /proc only if it is given a descriptor, which the absolute path then overrides.
        os.link(f"/proc/self/fd/{stream.fileno()}", path, src_dir_fd=stream.fileno())
    except (OSError, NotImplementedError):
        return False
    return True


def _copy(stream: IO[bytes], draft: Path) -> None:
    stream.seek(0)
    draft.touch(mode=0o600)
    with draft.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
        copy.flush()
        os.fsync(copy.fileno())


def _remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(DRAFT_PREFIX + "*"):
        with contextlib.suppress(OSError):
            if time.time() - draft.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                draft.unlink()
