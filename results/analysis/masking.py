"""What do the anonymised export's masks hide?"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from experiments.answers.anonymising import FEWEST_ALIKE, MASKED
from results.analysis.interface import Findings
from results.evidence.study import StudyEvidence
from results.report.numbers import count
from results.report.section import Section
from results.report.tables import Column, ResultTable

COLUMNS = [Column("Question", "question"), Column("Participants masked", "participants", count)]


@dataclass(frozen=True)
class MaskedQuestion:
    question: str
    participants: int


@dataclass(frozen=True)
class Masks:
    participants: int
    """Those who have any answer masked."""
    questions: list[MaskedQuestion]


@dataclass(frozen=True)
class Masking(Findings[StudyEvidence]):
    masking: Masks

    @classmethod
    def of(cls, evidence: StudyEvidence) -> Self:
        masked = [background for background in evidence.backgrounds.values() if MASKED in background.values()]
        people = Counter(name for background in masked for name, answer in background.items() if answer == MASKED)
        return cls(Masks(len(masked), [MaskedQuestion(name, number) for name, number in sorted(people.items())]))

    def sections(self, evidence: StudyEvidence) -> Iterator[Section]:
        if self.masking.participants:
            yield Section(
                "masking",
                "What masking hides",
                f"Background answers are masked for {self.masking.participants:,} of {len(evidence.people):,} "
                f"participants, because fewer than {FEWEST_ALIKE} people share them. The CSV and the package have the "
                "same masks. A model with one of these questions as a term leaves out those for whom it is masked, and "
                "no other figure changes. The full data has no masks.",
                tables=[ResultTable("masking", COLUMNS, self.masking.questions)],
            )
