"""The columns that several tables have."""

from collections.abc import Iterable

from results.report.numbers import count, decimals, percent
from results.report.tables import Column

JUDGE = Column("Judge", "name")
VERDICTS = Column("Verdicts", "n", count)
BALANCED = Column("Balanced accuracy", "balanced_accuracy", percent)
ACCURACY = Column("Accuracy", "accuracy", percent)
AUROC = Column("AUROC", "auroc", decimals)


def indecision_columns(undecided_shares: Iterable[float | None]) -> list[Column]:
    """Those that a table needs once any of its judges is undecided."""
    if not any(undecided_shares):
        return []
    return [Column("Undecided", "undecided", percent), Column("Accuracy, decided", "accuracy_decided", percent)]
