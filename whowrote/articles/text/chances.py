"""From each text's p_machine to a choice among texts."""

import numpy as np


def first_is_machine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The chance that the first text is the machine's, given each one's p_machine and that exactly one is."""
    this_way, that_way = first * (1 - second), second * (1 - first)
    total = this_way + that_way
    return np.divide(this_way, total, out=np.full(len(total), 0.5), where=total != 0)
