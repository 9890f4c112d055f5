"""The exact version of a model that lies in a folder."""

import hashlib
from functools import lru_cache
from pathlib import Path

FOLDER = "folder-"


def folder_revision(folder: Path) -> str:
    """From what its files hold, since copying or restoring a folder changes their times."""
    digest = hashlib.sha256()
    for file in sorted(folder.iterdir(), key=lambda file: file.name):
        if file.is_file() and not file.name.startswith(".") and file.suffix != ".md":
            state = file.stat()
            content = _file_digest(file, state.st_size, state.st_mtime_ns, state.st_ctime_ns)
            digest.update(f"{file.name}\0{content}\0".encode())
    return FOLDER + digest.hexdigest()[:24]


def is_revision_of(folder: Path, revision: str) -> bool:
    """A revision can start with a label and a slash. The label is what its stored weights are filed under."""
    return (folder / "config.json").is_file() and revision.rpartition("/")[2] == folder_revision(folder)


@lru_cache(maxsize=1024)
def _file_digest(file: Path, *state: int) -> str:
    """Weights take seconds to read, so a process reads them again only when their `state` has changed."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
