"""Compression-based cosine between a text's halves (Sculley and Brodley, 2006), a baseline of PAN 2024."""

import math
from collections.abc import Sequence

import numpy as np

from detectors.methods.fitting import Statistic


def similarity(text: str) -> float:
    """(C(x) + C(y) - C(xy)) / sqrt(C(x) C(y)), where C is the size under PPMd."""
    import pyppmd

    first, second = text[: len(text) // 2], text[len(text) // 2 :]
    x, y, both = (len(pyppmd.compress(part.encode(), mem_size=1 << 22)) for part in (first, second, text))
    return (x + y - both) / math.sqrt(x * y)


class Ppmd(Statistic):
    summary = "How well a text's halves compress together. Takes seconds."

    def measure(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([similarity(text) for text in self.context.counted(texts)])
