"""What the benchmarks share: a throw-away site in this process, the reference data, and printed tables."""

import os
import platform
import time
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
# Threads that spin while they wait would count as work.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
django.setup()

DATA = Path(os.environ.get("WHOWROTE_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")


def timed(work, clock=time.perf_counter):
    start = clock()
    outcome = work()
    return clock() - start, outcome


def table(title, header, rows):
    """In Markdown, row by row as they come."""
    print(
        f"\n{title} ({platform.machine()}, {os.cpu_count()} cores)\n\n| {' | '.join(header)} "
        f"|\n|{'---|' * len(header)}",
        flush=True,
    )
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
