"""What the module of every question defines."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, Generic, Self, TypeVar

from results.evidence.pool import PoolEvidence
from results.evidence.study import StudyEvidence
from results.report.section import Section

Evidence = StudyEvidence | PoolEvidence
E = TypeVar("E", bound=Evidence, contravariant=True)


class Findings(ABC, Generic[E]):
    """The answer to one question: a dataclass whose fields are its keys in the JSON."""

    needs_answers: ClassVar[bool] = True
    """Whether a study's page leaves it out until somebody has answered."""
    is_slow: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def of(cls, evidence: E) -> Self: ...

    def sections(self, evidence: E) -> Iterator[Section]:
        """What the page and the report show of it."""
        yield from ()
