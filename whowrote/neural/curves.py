"""How the loss fell during training. It needs no torch, so that any process can read a stored curve."""

from typing import TypedDict


class Epoch(TypedDict):
    """Stored as it is, in JSON and in checkpoints. Epoch 0 is before training, and has no training loss."""

    epoch: int
    training: float | None
    held_out: float


Curve = list[Epoch]


def best_epoch(curve: Curve) -> Epoch:
    return min(curve[1:], key=lambda point: point["held_out"])
