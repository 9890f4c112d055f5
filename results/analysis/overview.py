"""Which study is this, and whose answers are the results on?"""

from dataclasses import dataclass
from typing import Self

from experiments.design.value import Include
from results.analysis.interface import Findings
from results.evidence.study import StudyEvidence


@dataclass(frozen=True)
class Overview(Findings[StudyEvidence]):
    study: str
    simulated: bool
    design_hash: str
    participants: int
    answers: int
    machine_share: float
    include: Include

    @classmethod
    def of(cls, evidence: StudyEvidence) -> Self:
        return cls(
            study=evidence.study.slug,
            simulated=evidence.is_simulated,
            design_hash=evidence.study.design_hash,
            participants=len(evidence.people),
            answers=len(evidence.humans),
            machine_share=evidence.share,
            include=evidence.plan.include,
        )
