"""A study's answers and its pool's detectors, on the same texts."""

from functools import cached_property
from typing import Any

import numpy as np

from experiments.answers.anonymising import anonymiser
from experiments.answers.table import AnswerTable, Person
from experiments.design.value import AnalysisPlan
from experiments.models import Study
from results.evidence.answers import Answers, Votes
from results.evidence.judges import HUMANS, Judge, detectors_on, majority_of, verdicts_by_name
from results.evidence.subjects import Subjects
from results.statistics.verdicts import Verdicts


class StudyEvidence:
    """The answers and scores are read once, so that every question is about the same ones."""

    def __init__(self, study: Study, plan: AnalysisPlan | None = None, *, patient: bool = False) -> None:
        """`patient` is for commands and jobs. A request never waits for a large model."""
        table = AnswerTable(study, "everybody")
        self.study = study
        self.design = table.design
        self.plan = plan or self.design.analysis
        self.patient = patient
        self.is_simulated = study.purpose != Study.Purpose.REAL
        self.share = float(self.design.block.share)

        self.subjects = Subjects(table.items.values(), self.design.trial_type)
        self.answers = Answers(table, self.subjects)
        self.included = self.answers.by(self.plan.include)
        self.humans = self.answers.verdicts.where(self.included)

        self.detectors = detectors_on(study.pool, self.subjects)
        self.judges = self.judges_beside(self.humans)
        self.verdicts = verdicts_by_name(self.judges)

    def items_judged_by(self, humans: Verdicts) -> np.ndarray:
        """Before any answer, the whole selection."""
        return np.unique(humans.item) if len(humans) else np.arange(len(self.subjects))

    def judges_beside(self, humans: Verdicts) -> list[Judge]:
        """These people, their majority, and each detector on exactly the items that they judged."""
        items = self.items_judged_by(humans)
        detectors = [detector.judge_of(items) for detector in self.detectors]
        return [Judge(HUMANS, HUMANS, humans), majority_of(humans, self.subjects), *detectors]

    @cached_property
    def votes(self) -> Votes:
        return Votes.of(self.humans, self.subjects)

    @cached_property
    def people(self) -> dict[int, Person]:
        """Those whose answers are analysed, by their number in the verdicts."""
        return {number: self.answers.people[number] for number in np.unique(self.humans.person).tolist()}

    @cached_property
    def backgrounds(self) -> dict[int, dict[str, Any]]:
        """With the export's masks, so that no result reveals more than it and the R script fits the same rows."""
        given = [person.background for person in self.people.values()]
        anonymise = anonymiser(given, self.design.questions_on("background"))
        return {number: anonymise(person.background) for number, person in self.people.items()}
