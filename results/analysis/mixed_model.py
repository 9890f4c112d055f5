"""What goes with being right, allowing for differences between articles and between people?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from experiments.answers.anonymising import MASKED
from results.analysis.interface import Findings
from results.evidence.study import StudyEvidence
from results.plain import INTERNAL
from results.report.numbers import decimals, p_value
from results.report.section import Section
from results.report.tables import Column, ResultTable
from results.statistics.formula import Formula, Withheld, choose_formula
from results.statistics.mixed import Fit, FittedModel
from results.stored_model import StoredModel
from whowrote.articles.text.recipe import HUMAN
from whowrote.errors import Refusal

USUAL_TERMS = ("condition", "news_consumption", "ai_knowledge")
COLUMNS = [
    Column("Term", "term"),
    Column("Estimate", "estimate", decimals),
    Column("SE", "se", decimals),
    Column("Odds ratio", "odds_ratio", decimals),
    Column("p", "p", p_value),
]


@dataclass(frozen=True, kw_only=True)
class AwaitedModel(Fit):
    problem: str | None = "A model of this size is fitted by a worker, when you ask for it."
    waiting: bool = True


@dataclass(frozen=True)
class MixedModel(Findings[StudyEvidence]):
    is_slow = True

    mixed_model: FittedModel | AwaitedModel
    formula: Formula = field(metadata=INTERNAL)

    @classmethod
    def of(cls, evidence: StudyEvidence) -> Self:
        """A request never waits for a large model. A command or a job fits it, and then everybody sees it."""
        formula = _formula(evidence)
        stored = StoredModel(formula)
        if evidence.patient or stored.is_quick():
            return cls(stored.fitted(), formula)
        return cls(AwaitedModel(), formula)

    @property
    def is_waiting(self) -> bool:
        return isinstance(self.mixed_model, AwaitedModel)

    def sections(self, evidence: StudyEvidence) -> Iterator[Section]:
        model = self.mixed_model
        if isinstance(model, AwaitedModel) or model.problem:
            yield Section("model", "Mixed model", f"The model is not estimated. {model.problem}", notes=model.notes)
        else:
            table = ResultTable("mixed-model", COLUMNS, model.terms)
            yield Section("model", "Mixed model", _description(model), tables=[table], notes=model.notes)


def _formula(evidence: StudyEvidence) -> Formula:
    humans, random = evidence.humans, evidence.plan.random
    factors = {term: _levels(evidence, term) for term in _terms(evidence)}
    baselines = {"condition": evidence.design.condition_names, "source": [HUMAN]}

    groups = {"article": evidence.subjects.article[humans.item]}
    if random != "article":
        groups["participant"] = humans.person
    return choose_formula(humans.correct, factors, groups, baselines, slopes=random == "slopes")


def _terms(evidence: StudyEvidence) -> Sequence[str]:
    possible = evidence.design.model_terms
    if unknown := set(evidence.plan.term) - set(possible):
        raise Refusal(f"“{min(unknown)}” is not a term. There are: {', '.join(possible)}.")
    if evidence.plan.term:
        return evidence.plan.term

    usual = [term for term in USUAL_TERMS if term in possible]
    if len(evidence.design.conditions) < 2:
        usual.remove("condition")
    return usual


def _levels(evidence: StudyEvidence, term: str) -> list[Any]:
    """For each answer."""
    if term == "condition":
        return evidence.answers.condition[evidence.included].tolist()
    if term == "source":
        return [evidence.subjects.source[item] for item in evidence.humans.item.tolist()]

    by_person = {}
    for person, background in evidence.backgrounds.items():
        answer = background.get(term)
        by_person[person] = Withheld.MASKED if answer == MASKED else answer
    return [by_person[person] for person in evidence.humans.person.tolist()]


def _description(model: FittedModel) -> str:
    intercepts = ", ".join(f"{each.group} {each.sd:.3f}" for each in model.random)
    sentences = [
        f"Logistic, on {model.n:,} answers: {model.formula}.",
        f"Standard deviations of the intercepts: {intercepts}.",
    ]
    if model.slopes:
        slopes = ", ".join(f"{each.term} by {each.group} {each.sd:.3f}" for each in model.slopes)
        sentences.append(f"Of the random slopes: {slopes}.")
    if model.degrees_of_freedom:
        sentences.append(f"Tests and intervals use t with {model.degrees_of_freedom:,} degrees of freedom.")
    return " ".join(sentences)
