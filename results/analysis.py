"""A study's results, as the one structure that the page, the report, the API and the command line all show."""

from collections import Counter
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Any

import numpy as np
from django.db.models import QuerySet

from experiments.answers import columns
from experiments.answers.table import AnswerTable, Person
from experiments.design.items import shown_snapshots
from experiments.design.value import AnalysisPlan
from experiments.design.versions import design_of
from experiments.models import Study
from experiments.progress import participant_flow
from results.judges import HUMANS, MAJORITY, Answers, Detector, Subjects, detectors_on
from results.masking import MaskedBackgrounds
from results.statistics import agreement, curves
from results.statistics.estimates import holm
from results.statistics.pan import pan_metrics
from results.statistics.verdicts import Verdicts, contrast, describe, indecision, rate
from results.stored_model import StoredModel
from whowrote.articles.models import Snapshot
from whowrote.errors import Refusal

DEFAULT_TERMS = ("condition", "news_consumption", "ai_knowledge")
LARGEST_CROWD = 51


def detector_row(
    detector: Detector, subjects: Subjects, items: np.ndarray, share: float
) -> tuple[dict[str, Any], Verdicts | None]:
    """A detector that lacks any score gets a row without numbers: a subset would not be the same test."""
    missing = int(np.isnan(detector.chances[items]).sum())
    verdicts = subjects.scored(items[:0] if missing else items, detector.chances)
    abstained = sum((text.key, text.digest) in detector.abstained for i in items for text in subjects.rows[i].texts[:1])
    told = {
        "name": detector.run.name,
        "kind": "detector",
        "complete": not missing,
        "missing": missing,
        "abstained": abstained,
    }
    return told | describe(verdicts, share) | {"notes": detector.run.notes}, None if missing else verdicts


def by_generator(judges: dict[str, Verdicts], subjects: Subjects) -> list[dict[str, Any]]:
    """Each generator's articles against all human ones; in a pair study, each generator's pairs."""
    rows = []
    for generator in subjects.generators():
        for name, verdicts in judges.items():
            own = verdicts.where(np.isin(subjects.generator[verdicts.item], ["", generator]))
            rows.append(
                {
                    "generator": generator,
                    "name": name,
                    "n": int(np.sum(subjects.generator[own.item] == generator)),
                }
                | rate("balanced_accuracy", own.balanced_accuracy())
                | indecision(own, 0.5)
                | rate("recall", own.recall(True))
                | rate("auroc", own.rated.auroc())
            )
    return rows


class Analysis:
    def __init__(self, study: Study, view: AnalysisPlan | None = None, *, patient: bool = False) -> None:
        self.study, self.design = study, design_of(study)
        self.view = view = view or self.design.analysis
        self.patient = patient
        self.share = float(self.design.block.share)
        table = AnswerTable(study, "everybody")
        self.subjects = Subjects(table.items.values(), self.design.trial_type)
        self.answers = answers = Answers(table, self.subjects)
        self.chosen = {
            "counted": answers.counted,
            "finished": answers.finished,
            "everybody": answers.finished | True,
        }[view.include]
        self.humans = answers.verdicts.where(self.chosen)
        self.detectors = detectors_on(study.pool, self.subjects)
        self.rows, self.judges = self._side_by_side(self.humans)

    def as_json(self) -> dict[str, Any]:
        return self.summary | {"mixed_model": self.mixed_model}

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Everything but the mixed model, which alone can take long."""
        humans, answers = self.humans, self.answers
        right, votes = self.subjects.votes(humans)
        machine_votes = np.where(self.subjects.is_machine, right, votes - right)
        return {
            "study": self.study.slug,
            "simulated": self.study.purpose != Study.Purpose.REAL,
            "design_hash": self.study.design_hash,
            "participants": len(np.unique(humans.person)),
            "answers": len(humans),
            "machine_share": self.share,
            "judges": self.rows,
            "agreement": self._agreement(),
            "fleiss_kappa": agreement.fleiss_kappa(machine_votes, votes),
            "flow": participant_flow(self.study),
            "exclusions": [
                {"participants": name, "n": int(chosen.sum())}
                | rate("balanced_accuracy", answers.verdicts.where(chosen).balanced_accuracy())
                for name, chosen in (
                    ("excluded people left out", answers.counted),
                    ("excluded people included", answers.finished),
                )
            ],
            **self._conditions(),
            "by_generator": by_generator(self.judges, self.subjects),
            "articles": self._articles(right, votes),
            "by_participant": self._by_participant(),
            "confidence": curves.accuracy_by(humans, answers.confidence[self.chosen], "confidence"),
            "flags": self._flags(),
            "roc": {name: curve for name, verdicts in self.judges.items() if (curve := curves.roc(verdicts.rated))},
            "calibration": {
                name: curves.calibration(verdicts) for name, verdicts in self.judges.items() if name != HUMANS
            },
            "crowd": self._crowd(right, votes),
            "learning": self._learning(),
            "pan": self._pan(),
            "include": self.view.include,
            "flagged": self._flagged(),
            "masking": self.backgrounds.cost(),
        }

    @property
    def mixed_model(self) -> dict[str, Any]:
        """A request never waits for a large model. A command or a job fits it, and then everybody sees it."""
        return self.model.result(patient=self.patient)

    @cached_property
    def model(self) -> StoredModel:
        questions = {
            question.name: question for question in self.design.questions_on("background") if question.kind != "text"
        }
        if unknown := set(self.view.term) - {"condition", "source", *questions}:
            raise Refusal(
                f"“{min(unknown)}” is not a term. There are: {', '.join(['condition', 'source', *questions])}."
            )
        usual = [
            name
            for name in DEFAULT_TERMS
            if name in questions or (name == "condition" and len(self.design.conditions) > 1)
        ]
        factors = {name: self._levels_of(name) for name in self.view.term or usual}
        groups = {"article": self.subjects.vote[self.humans.item]}
        if self.view.random != "article":
            groups["participant"] = self.humans.person
        baselines = {"condition": self.design.condition_names, "source": ["human"]}
        return StoredModel(self.humans.correct, factors, groups, baselines, slopes=self.view.random == "slopes")

    @cached_property
    def people(self) -> dict[int, Person]:
        """Those whose answers are analysed, by their number in the verdicts."""
        return {person: self.answers.people[person] for person in np.unique(self.humans.person).tolist()}

    @cached_property
    def backgrounds(self) -> MaskedBackgrounds:
        given = {person: row.background for person, row in self.people.items()}
        return MaskedBackgrounds(given, self.design.questions_on("background"))

    def snapshots(self) -> QuerySet[Snapshot]:
        """The texts of the test trials."""
        return shown_snapshots(self.study)

    def _levels_of(self, term: str) -> list[Any]:
        if term == "condition":
            return self.answers.condition[self.chosen].tolist()
        if term == "source":
            return [self.subjects.rows[item].texts[0].source for item in self.humans.item]
        return self.backgrounds.levels(term, self.humans.person.tolist())

    def _side_by_side(self, humans: Verdicts) -> tuple[list[dict[str, Any]], dict[str, Verdicts]]:
        items = np.unique(humans.item) if len(humans) else np.arange(len(self.subjects.rows))
        judges = {HUMANS: humans, MAJORITY: self.subjects.majority(humans)}
        rows = [
            {"name": name, "kind": name, "complete": True} | describe(own, self.share) for name, own in judges.items()
        ]
        if 0 < len(humans.rated) < len(humans):
            rows[0]["notes"] = [f"AUROC is on the {len(humans.rated):,} answers that have a confidence."]
        for detector in self.detectors:
            row, verdicts = detector_row(detector, self.subjects, items, self.share)
            row["added_later"] = bool(self.study.opened_at and detector.run.created_at > self.study.opened_at)
            row["selected_against"] = detector.run.name == self.design.block.selected_against
            rows.append(row)
            judges |= {row["name"]: verdicts} if verdicts else {}
        people = humans.balanced_accuracy()
        for row in rows:
            own = judges[row["name"]].balanced_accuracy() if row["name"] in judges and row["name"] != HUMANS else None
            row["against_humans"] = contrast(own - people if own and people else None)
        return rows, {name: verdicts for name, verdicts in judges.items() if len(verdicts)}

    def _agreement(self) -> list[dict[str, Any]]:
        """Between the judges that give one verdict per article, and where only one of two is right."""
        rows = []
        for (a, first), (b, second) in combinations(((n, v) for n, v in self.judges.items() if n != HUMANS), 2):
            (both, only_a), (only_b, neither) = agreement.cross_table(first.correct, second.correct).tolist()
            rows.append(
                {"a": a, "b": b, "kappa": agreement.cohen_kappa(first.said_machine, second.said_machine)}
                | {"both_right": both, "only_a_right": only_a, "only_b_right": only_b, "both_wrong": neither}
            )
        return rows

    def _conditions(self) -> dict[str, Any]:
        names = self.design.condition_names if len(self.design.conditions) > 1 else []
        arms = {name: self.answers.verdicts.where(self.chosen & (self.answers.condition == name)) for name in names}
        estimates = {name: estimate for name, arm in arms.items() if (estimate := arm.balanced_accuracy())}
        contrasts: list[dict[str, Any]] = [
            {"a": a, "b": b} | (contrast(estimates[b] - estimates[a]) or {}) for a, b in combinations(estimates, 2)
        ]
        for row, adjusted in zip(contrasts, holm([row["p"] for row in contrasts]), strict=True):
            row["p_adjusted"] = adjusted
        rows = [
            {"condition": name} | row for name, arm in arms.items() if len(arm) for row in self._side_by_side(arm)[0]
        ]
        return {"by_condition": rows, "contrasts": contrasts}

    def _articles(self, right: np.ndarray, votes: np.ndarray) -> list[dict[str, Any]]:
        """Hardest first, with each judge's p_machine."""
        chances = {
            name: dict(zip(v.item.tolist(), v.score.tolist(), strict=True))
            for name, v in self.judges.items()
            if name != HUMANS
        }
        rows = [
            {
                **dict.fromkeys(columns.ARTICLES),
                **dict(zip(self.design.trial_type.article_columns, row.keys, strict=True)),
                "source": row.texts[0].source,
                "n": int(votes[index]),
            }
            | {"accuracy": float(right[index] / votes[index]) if votes[index] else None}
            | {"p_machine": {name: own[index] for name, own in chances.items() if index in own}}
            for index, row in enumerate(self.subjects.rows)
            if any(index in own for own in chances.values())
        ]
        return sorted(rows, key=lambda row: row["accuracy"] or 0)

    def _by_participant(self) -> list[dict[str, Any]]:
        """How many people reached each accuracy. Nobody is named."""
        right, total = np.bincount(self.humans.person, self.humans.correct), np.bincount(self.humans.person)
        counts = Counter((right[total > 0] / total[total > 0]).tolist())
        return [{"accuracy": accuracy, "participants": count} for accuracy, count in sorted(counts.items())]

    def _flags(self) -> list[dict[str, Any]]:
        """For each yes-or-no question of a trial, the share of yes by source and verdict."""
        rows, everything = [], self.answers.verdicts
        for question in self.design.questions_on("trial"):
            if {value for value, _ in question.choices} != {"yes", "no"}:
                continue
            given = np.array([details.get(question.name, "") for details in self.answers.details], dtype=str)
            for source, said in ((False, False), (False, True), (True, False), (True, True)):
                own = (
                    self.chosen & (given != "") & (everything.is_machine == source) & (everything.said_machine == said)
                )
                if own.any():
                    told = {
                        "question": question.name,
                        "source": _side(source),
                        "verdict": _side(said),
                        "n": int(own.sum()),
                    }
                    rows.append(told | rate("yes", everything.where(own).mean(given[own] == "yes")))
        return rows

    def _crowd(self, right: np.ndarray, votes: np.ndarray) -> list[dict[str, Any]]:
        """Up to the fewest votes that any article has, so that every size is measured on the same articles."""
        if MAJORITY not in self.judges or not self.judges[MAJORITY].has_both_classes:
            return []
        majority, rows = self.judges[MAJORITY], []
        right, votes = right[majority.item], votes[majority.item]
        for size in range(1, min(LARGEST_CROWD, int(votes.min())) + 1, 2):
            chance = majority.class_mean(agreement.crowd_is_right(right, votes, size))
            told = (
                {"balanced_accuracy": chance.value, "balanced_accuracy_interval": chance.interval()} if chance else {}
            )
            rows.append({"size": size} | told)
        return rows

    def _flagged(self) -> dict[str, Any]:
        """Those who raised a flag and still count, the result without them, and the finishers who are left out."""
        flagged = [person.flags for person in self.people.values() if person.flags]
        counts = Counter(flag for flags in flagged for flag in flags)
        others = self.answers.verdicts.where(self.chosen & ~self.answers.flagged)
        excluded = self.answers.finished & ~self.chosen
        return {
            "participants": len(flagged),
            "by_flag": dict(sorted(counts.items())),
            "without": {"participants": len(self.people) - len(flagged), "n": len(others)}
            | rate("balanced_accuracy", others.balanced_accuracy()),
            "excluded": self._count_people(excluded),
            "excluded_and_flagged": self._count_people(excluded & self.answers.flagged),
        }

    def _count_people(self, answers: np.ndarray) -> int:
        return len(np.unique(self.answers.verdicts.person[answers]))

    def _learning(self) -> dict[str, Any]:
        """On the answers whose order is known."""
        ordered = self.chosen & self.answers.order_known
        verdicts, positions = self.answers.verdicts.where(ordered), self.answers.position[ordered].astype(float)
        return {
            "n": len(verdicts),
            "by_position": curves.accuracy_by(verdicts, positions, "position"),
            "slope": contrast(curves.slope(verdicts, positions)),
        }

    def _pan(self) -> list[dict[str, Any]]:
        rows = []
        for name, verdicts in self.judges.items() if self.design.trial_type.has_pan_metrics else ():
            scores = verdicts.score if verdicts.has_scores else verdicts.said_machine.astype(float)
            rows += [{"name": name} | metrics] if (metrics := pan_metrics(verdicts.is_machine, scores)) else []
        return rows


def _side(machine: bool) -> str:
    return "machine" if machine else "human"


@lru_cache(maxsize=4)
def analysis_for_visit(study: Study, view: AnalysisPlan, visit: str) -> Analysis:
    """One loading of a page and its figures, which are requests of their own, share one analysis.

    Each loading has a new `visit`, so nothing is kept from one to the next, and nothing can be stale.
    """
    return Analysis(study, view)
