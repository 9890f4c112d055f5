"""Results that cost a model's pass or a paid request, kept by what made them and by the exact text."""

import hashlib
import uuid
from pathlib import Path

import numpy as np


class Cache:
    def __init__(self, folder: Path, *maker: str) -> None:
        self.folder = folder / _digest(" ".join(maker))[:24]
        self.folder.mkdir(parents=True, exist_ok=True)

    def __contains__(self, text: str) -> bool:
        return self._path(text).exists()

    def __getitem__(self, text: str) -> dict[str, np.ndarray]:
        with np.load(self._path(text)) as arrays:
            return dict(arrays)

    def __setitem__(self, text: str, arrays: dict[str, np.ndarray]) -> None:
        # Renamed into place, so that a worker killed halfway leaves no half-written entry.
        draft = self.folder / f"{uuid.uuid4()}.new.npz"
        np.savez(draft, allow_pickle=False, **arrays)
        draft.replace(self._path(text))

    def _path(self, text: str) -> Path:
        return self.folder / f"{_digest(text)}.npz"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
