"""The kinds of job. Each app registers its own when it is ready."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from whowrote.jobs.models import Job


@dataclass(frozen=True)
class JobKind:
    runner: str
    """The dotted path of a function that takes a Progress and the job's arguments, and says what it did.

    Only whoever runs the job imports it, so the web process never loads torch.
    """
    details_template: str = ""
    """Shows `job.details` on the job's page."""


class Link(NamedTuple):
    label: str
    url: str


KINDS: dict[str, JobKind] = {}
NEXT_STEPS: dict[str, Callable[["Job"], list[Link]]] = {}


def register(name: str, runner: str, *, details_template: str = "") -> None:
    """The name is stored with each job, so it never changes."""
    kind = JobKind(runner, details_template)
    if KINDS.setdefault(name, kind) != kind:
        raise ValueError(f"There is already a kind of job named {name}.")


def offer_next_steps(name: str, links: Callable[["Job"], list[Link]]) -> None:
    """The buttons on the page of a job that is done, the main one first."""
    NEXT_STEPS[name] = links
