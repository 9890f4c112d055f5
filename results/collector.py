"""Keeping Python's collector of cycles out of an analysis."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """A large study's rows hold no cycles, yet searching them again and again takes a third of its time.

    Only whoever paused it resumes it, so threads that overlap cannot leave it off.
    """
    if not gc.isenabled():
        yield
        return

    gc.disable()
    try:
        yield
    finally:
        gc.enable()
