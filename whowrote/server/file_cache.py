"""The results of slow or paid work, one file each, named by a digest of all that the result depends on.

Processes share a folder without locks, since a file appears whole or not at all. The inputs themselves are not stored.
Files are NumPy archives or JSON and never pickles, because a restored backup can bring any file.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

import numpy as np

from whowrote.server.whole_file import whole_file


class ArrayCache:
    """Named arrays for each text, from one maker such as a model in one revision.

    Saved detectors keep their weights this way, so the names of the folder and its files are a stored format.
    """

    def __init__(self, parent: Path, *maker: str) -> None:
        self.folder = parent / _digest(" ".join(maker))[:24]

    def __contains__(self, text: str) -> bool:
        return self._path(text).exists()

    def __getitem__(self, text: str) -> dict[str, np.ndarray]:
        with np.load(self._path(text), allow_pickle=False) as arrays:
            return dict(arrays)

    def __setitem__(self, text: str, arrays: dict[str, np.ndarray]) -> None:
        with _new_entry(self._path(text)) as stream:
            np.savez(stream, allow_pickle=False, **arrays)

    def _path(self, text: str) -> Path:
        return self.folder / f"{_digest(text)}.npz"


class CachedResult:
    """One result that JSON can hold. Another version of whowrote works it out anew."""

    def __init__(self, folder: Path, inputs: object) -> None:
        name = _digest(json.dumps([version("whowrote"), inputs]))
        self.path = folder / f"{name}.json"

    def exists(self) -> bool:
        return self.path.exists()

    def outcome(self, work: Callable[[], Any]) -> Any:
        """`work` is called only if the result is not there yet."""
        if not self.exists():
            content = json.dumps(work()).encode()
            with _new_entry(self.path) as stream:
                stream.write(content)
        return json.loads(self.path.read_text())


@contextmanager
def _new_entry(path: Path) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as stream:
        yield stream


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
