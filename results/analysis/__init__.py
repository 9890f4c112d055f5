"""The questions that results answer. A new one is a module here, and an entry in one of the two lists.

The page, the report, the API and the command line all show what these lists give, in their order.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar, cast

from experiments.design.value import AnalysisPlan
from experiments.models import Study
from results.analysis.agreement import Agreement
from results.analysis.attribution import Attribution
from results.analysis.conditions import Conditions
from results.analysis.confidence import Confidence
from results.analysis.crowds import Crowds
from results.analysis.difficulty import Difficulty
from results.analysis.error_flags import ErrorFlags
from results.analysis.flagged import FlaggedPeople
from results.analysis.flow import Flow
from results.analysis.generators import Generators
from results.analysis.interface import Evidence, Findings
from results.analysis.leaderboard import Leaderboard
from results.analysis.learning import Learning
from results.analysis.masking import Masking
from results.analysis.mixed_model import MixedModel
from results.analysis.overview import Overview
from results.analysis.pan import Pan
from results.analysis.robustness import Robustness
from results.analysis.scores import Scores
from results.analysis.side_by_side import SideBySide
from results.collector import collector_paused
from results.evidence.pool import PoolEvidence
from results.evidence.study import StudyEvidence
from results.plain import as_json
from results.report.drawings import marked_as_simulated
from results.report.section import Section
from whowrote.articles.models import Pool

STUDY_QUESTIONS: list[type[Findings[StudyEvidence]]] = [
    Overview,
    SideBySide,
    Pan,
    Conditions,
    Generators,
    Difficulty,
    Confidence,
    ErrorFlags,
    Crowds,
    Learning,
    MixedModel,
    Masking,
    Scores,
    Agreement,
    Flow,
    FlaggedPeople,
]
POOL_QUESTIONS: list[type[Findings[PoolEvidence]]] = [Leaderboard, Scores, Generators, Attribution, Robustness]

E = TypeVar("E", bound=Evidence)
F = TypeVar("F", bound=Findings[Any])


class Results(Generic[E]):
    """Each question is worked out when it is first asked."""

    def __init__(self, evidence: E, questions: Sequence[type[Findings[E]]], *, has_answers: bool = True) -> None:
        self.evidence = evidence
        self.questions = questions
        self.shown = [question for question in questions if has_answers or not question.needs_answers]
        self._found: dict[type, Findings[Any]] = {}

    def findings(self, question: type[F]) -> F:
        if question not in self._found:
            with collector_paused():
                self._found[question] = question.of(self.evidence)
        return cast(F, self._found[question])

    def as_json(self) -> dict[str, Any]:
        whole: dict[str, Any] = {}
        for question in self.questions:
            whole |= as_json(self.findings(question))
        return whole

    def sections(self) -> list[Section]:
        return [section for question in self.shown for section in self._sections_of(question)]

    def sections_quick_first(self) -> Iterator[Section]:
        """For finding one figure or table, without working out more than that takes."""
        quick = [question for question in self.shown if not question.is_slow]
        slow = [question for question in self.shown if question.is_slow]
        for question in (*quick, *slow):
            yield from self._sections_of(question)

    def _sections_of(self, question: type[Findings[E]]) -> Iterator[Section]:
        for section in self.findings(question).sections(self.evidence):
            if section.drawing and self.evidence.is_simulated:
                yield replace(section, drawing=marked_as_simulated(section.drawing))
            else:
                yield section


class Analysis(Results[StudyEvidence]):
    """Of a study. With no plan, it follows the design's."""

    def __init__(self, study: Study, plan: AnalysisPlan | None = None, *, patient: bool = False) -> None:
        with collector_paused():
            evidence = StudyEvidence(study, plan, patient=patient)
        super().__init__(evidence, STUDY_QUESTIONS, has_answers=len(evidence.humans) > 0)


class PoolAnalysis(Results[PoolEvidence]):
    def __init__(self, pool: Pool) -> None:
        super().__init__(PoolEvidence(pool), POOL_QUESTIONS)
