"""What the researcher can say about how a file is to be read."""

from collections.abc import Sequence
from dataclasses import dataclass

from whowrote.errors import Refusal
from whowrote.options import option


@dataclass(frozen=True)
class Reading:
    """What is not given is found from the file."""

    sheet: tuple[str, ...] = option((), help="What to read: a workbook's sheet, an archive's file or a key of JSON.")
    header_row: int | None = option(None, help="The row that holds the column names, or 0 if none does.", least=0)
    encoding: str = option("", help="Of a text file, such as utf-8, windows-1252 or mac-roman.")


AS_FOUND = Reading()


class UnclearFile(Refusal):
    """A refusal that another `Reading` of the same file may answer."""

    def __init__(self, message: str, encodings: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.encodings = encodings
