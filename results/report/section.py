"""One part of the results. The page, the report and the downloads all come from these."""

from collections.abc import Sequence
from dataclasses import dataclass

from results.report.tables import ResultTable
from whowrote.web.figures import Drawing


@dataclass(frozen=True)
class Section:
    name: str
    """Its anchor on the page, and the file name of its figure."""
    title: str
    text: str = ""
    tables: Sequence[ResultTable] = ()
    drawing: Drawing | None = None
    notes: Sequence[str] = ()

    @property
    def has_figure(self) -> bool:
        """For templates, which would call the drawing."""
        return self.drawing is not None
