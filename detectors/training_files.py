"""What a saved detector's folder holds about its training texts."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from detectors.methods.interface import Method
from whowrote.articles.text.recipe import Text
from whowrote.server.file_cache import ArrayCache

TEXTS = "training.json"


def save_texts(folder: Path, texts: Sequence[Text], groups: np.ndarray) -> None:
    """Weights from an interrupted attempt are kept only if the pool has not changed since."""
    records = [vars(text) | {"original": "", "group": int(group)} for text, group in zip(texts, groups, strict=True)]
    path = folder / TEXTS
    content = json.dumps(records)
    if path.exists() and path.read_text() != content:
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(content)


def load_texts(folder: Path) -> tuple[list[Text], np.ndarray]:
    records = json.loads((folder / TEXTS).read_text())
    groups = np.array([record.pop("group") for record in records])
    return [Text(**record) for record in records], groups


def kept_measurements(folder: Path, method: Method, texts: Sequence[Text]) -> np.ndarray:
    """Measured once and for all, for a method that might measure differently another time."""
    stored = ArrayCache(folder, "measurements")
    if "training" not in stored:
        stored["training"] = {"measured": method.measure([text.body for text in texts])}
    return stored["training"]["measured"]
