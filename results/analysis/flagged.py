"""Who raised a flag and still counts, and what is the result without them? The opening paragraph tells."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from results.analysis.interface import Findings
from results.evidence.study import StudyEvidence
from results.statistics.estimates import Measure


@dataclass(frozen=True)
class Unflagged:
    participants: int
    n: int
    balanced_accuracy: Measure


@dataclass(frozen=True)
class FlagCounts:
    participants: int
    by_flag: dict[str, int]
    without: Unflagged
    excluded: int
    """The finishers whom the results leave out."""
    excluded_and_flagged: int


@dataclass(frozen=True)
class FlaggedPeople(Findings[StudyEvidence]):
    flagged: FlagCounts

    @classmethod
    def of(cls, evidence: StudyEvidence) -> Self:
        answers = evidence.answers
        flagged = [person for person in evidence.people.values() if person.flags]
        by_flag = Counter(flag for person in flagged for flag in person.flags)

        others = answers.verdicts.where(evidence.included & ~answers.flagged)
        without = Unflagged(len(evidence.people) - len(flagged), len(others), Measure.rate(others.balanced_accuracy()))

        left_out = answers.finished & ~evidence.included
        counts = FlagCounts(
            participants=len(flagged),
            by_flag=dict(sorted(by_flag.items())),
            without=without,
            excluded=answers.count_people(left_out),
            excluded_and_flagged=answers.count_people(left_out & answers.flagged),
        )
        return cls(counts)
