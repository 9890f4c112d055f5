"""A row per judge, as a study's first table and a pool's leaderboard both have it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from results.evidence.judges import DETECTOR, DetectorJudge, Judge
from results.plain import IF_GIVEN, INLINE
from results.report.columns import ACCURACY, AUROC, BALANCED, JUDGE, VERDICTS, indecision_columns
from results.report.drawings import Dot, balanced_accuracies
from results.report.numbers import decimals
from results.report.section import Section
from results.report.tables import Column, ResultTable
from results.statistics.performance import Performance, performance_of

PER_CLASS = [
    Column(f"{header}, {side}", f"{side}.{key}", decimals)
    for side in ("human", "machine")
    for header, key in (("Precision", "precision"), ("Recall", "recall"), ("F1", "f1"))
]


@dataclass(frozen=True, kw_only=True)
class JudgeRow:
    name: str
    kind: str
    complete: bool = True
    missing: int | None = field(default=None, metadata=IF_GIVEN)
    abstained: int | None = field(default=None, metadata=IF_GIVEN)
    performance: Performance = field(metadata=INLINE)
    notes: list[str] | None = field(default=None, metadata=IF_GIVEN)
    added_later: bool | None = field(default=None, metadata=IF_GIVEN)
    selected_against: bool | None = field(default=None, metadata=IF_GIVEN)

    @property
    def marks(self) -> list[str]:
        """What a reader must know before trusting the row. The table has the words before any colon."""
        marks = []
        if not self.complete:
            marks.append(f"incomplete: it has not scored {self.missing:,} of these texts as they stand")
        if self.added_later:
            marks.append("added after the study was frozen")
        if self.selected_against:
            marks.append("the machine articles were selected to fool it")
        if self.abstained:
            marks.append(f"abstained on {self.abstained:,} texts")
        return marks


@dataclass(frozen=True)
class MarkedRow:
    row: JudgeRow = field(metadata=INLINE)
    marks: str


def judge_row(judge: Judge, share: float) -> JudgeRow:
    row = JudgeRow(name=judge.name, kind=judge.kind, performance=performance_of(judge.verdicts, share))
    if isinstance(judge, DetectorJudge):
        return replace(
            row, complete=not judge.missing, missing=judge.missing, abstained=judge.abstained, notes=judge.run.notes
        )

    rated = len(judge.verdicts.rated)
    if 0 < rated < len(judge.verdicts):
        return replace(row, notes=[f"AUROC is on the {rated:,} answers that have a confidence."])
    return row


def judges_section(
    rows: Sequence[JudgeRow], share: float, *, clusters: str, more_columns: Sequence[Column] = (), remark: str = ""
) -> Section:
    """`clusters` says what the intervals allow for differences between."""
    indecision = indecision_columns(row.performance.undecided for row in rows)
    columns = [JUDGE, VERDICTS, BALANCED, ACCURACY, *indecision, AUROC, *more_columns, *PER_CLASS]
    if any(row.marks for row in rows):
        columns.append(Column("Note", "marks"))
    marked = [MarkedRow(row, "; ".join(mark.partition(":")[0] for mark in row.marks)) for row in rows]

    sentences = [
        f"Every row is on the same texts, weighted to {share:.0%} machine articles.",
        f"Small figures are 95% intervals that allow for differences between {clusters}.",
    ]
    if indecision:
        sentences.append("A tied majority, or a score of exactly 0.5, is undecided and counts as half right.")
    if remark:
        sentences.append(remark)

    dots = [Dot(row.name, row.performance.balanced_accuracy, is_detector=row.kind == DETECTOR) for row in rows]
    return Section(
        "side-by-side",
        "Side by side",
        " ".join(sentences),
        tables=[ResultTable("side-by-side", columns, marked)],
        drawing=balanced_accuracies(dots),
        notes=_notes(rows),
    )


def _notes(rows: Sequence[JudgeRow]) -> list[str]:
    """Each once, after the names of the judges that it is about."""
    judges_by_note = defaultdict(list)
    for row in rows:
        for mark in row.marks:
            judges_by_note[f"{mark.capitalize()}."].append(row.name)
        for note in row.notes or []:
            judges_by_note[note].append(row.name)
    return [f"{', '.join(names)}: {note}" for note, names in judges_by_note.items()]
