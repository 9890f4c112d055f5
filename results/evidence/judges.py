"""Whatever answers trials: the participants, their majority, a detector."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from detectors.models import Run, Score
from results.evidence.answers import Votes
from results.evidence.subjects import Body, Subjects
from results.statistics.verdicts import Verdicts
from whowrote.articles.models import Pool

HUMANS, MAJORITY, DETECTOR = "humans", "majority", "detector"


@dataclass(frozen=True)
class Judge:
    name: str
    kind: str
    verdicts: Verdicts


@dataclass(frozen=True)
class DetectorJudge(Judge):
    run: Run
    missing: int
    """The items that it has not scored."""
    abstained: int
    """The texts that it could not judge."""


@dataclass(frozen=True)
class Detector:
    run: Run
    subjects: Subjects
    p_machine: np.ndarray
    abstentions: set[Body]

    def judge_of(self, items: np.ndarray) -> DetectorJudge:
        """One that lacks any score has no verdicts: a subset would not be the same test."""
        missing = int(np.count_nonzero(np.isnan(self.p_machine[items])))
        judged = np.empty(0, dtype=int) if missing else items
        shown = {(text.key, text.digest) for item in items.tolist() for text in self.subjects.items[item].texts}
        return DetectorJudge(
            name=self.run.name,
            kind=DETECTOR,
            verdicts=self.subjects.verdicts(judged, self.p_machine),
            run=self.run,
            missing=missing,
            abstained=len(shown & self.abstentions),
        )


def detectors_on(pool: Pool, subjects: Subjects) -> list[Detector]:
    runs = list(pool.detector_runs.defer("trained_on", "curves"))
    rows = Score.objects.filter(run__in=runs, variant="")

    scores: dict[int, dict[Body, float]] = defaultdict(dict)
    abstentions: dict[int, set[Body]] = defaultdict(set)
    for run, key, digest, p_machine, abstained in rows.values_list(
        "run", "article", "digest", "p_machine", "abstained"
    ):
        scores[run][key, digest] = p_machine
        if abstained:
            abstentions[run].add((key, digest))
    return [Detector(run, subjects, subjects.p_machine(scores[run.pk]), abstentions[run.pk]) for run in runs]


def majority_of(humans: Verdicts, subjects: Subjects) -> Judge:
    """Its score is the share of votes for machine, so a tie is undecided."""
    votes = Votes.of(humans, subjects)
    share = votes.for_machine / np.maximum(1, votes.total)
    return Judge(MAJORITY, MAJORITY, subjects.verdicts(np.unique(humans.item), share))


def verdicts_by_name(judges: Iterable[Judge]) -> dict[str, Verdicts]:
    """Of the judges that have any."""
    return {judge.name: judge.verdicts for judge in judges if len(judge.verdicts)}
