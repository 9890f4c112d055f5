"""Files that each hold one text, as a table with a row for each."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from whowrote.errors import Refusal
from whowrote.tables.decoding import decode
from whowrote.tables.delimited import LONE_RETURN
from whowrote.tables.parts import in_part
from whowrote.tables.reading import UnclearFile
from whowrote.tables.table import File, FileTable, Row, as_cell, plain

TEXT_COLUMN = "text"
PLAIN_TEXT = {".txt", ".text"}
OTHER_TEXT = {".md", ".py", ".r", ".js", ".ts", ".java", ".c", ".cpp", ".cs", ".go", ".rs", ".rb", ".php", ".sql"}
ABOUT_THE_DATA = re.compile(r"read_?me|licen[cs]e|copying|citation|changelog|requirements")


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_about_the_data(name: str) -> bool:
    return bool(ABOUT_THE_DATA.fullmatch(plain(PurePosixPath(name).stem)))


def begins_with_a_header(file: File, known: set[str]) -> bool:
    """Excel saves a table as .txt too."""
    first_line = file.data[:1000].replace(b"\0", b"").decode(errors="ignore").partition("\n")[0]
    names = {plain(cell.strip().strip('"')) for cell in re.split(r"[\t,;|]", first_line)}
    return len(names & known) >= 2


def texts_table(files: Sequence[File], encoding: str) -> FileTable:
    """The encoding is that of the files that are not UTF-8, since a folder often holds both."""
    rows, encodings = [], set()
    for file in files:
        text, found = _decoded(file, encoding)
        encodings.add(found)
        rows.append(in_part(Row(1, {TEXT_COLUMN: as_cell(LONE_RETURN.sub("\n", text))}), file.name))
    note = f"Read {len(rows):,} {'file' if len(rows) == 1 else 'files'} of one text as {', '.join(sorted(encodings))}."
    return FileTable([TEXT_COLUMN], rows, [note], has_a_file_per_row=True)


def _decoded(file: File, encoding: str) -> tuple[str, str]:
    try:
        if b"\0" not in file.data and _is_utf8(file.data):
            return decode(file.data, "UTF-8")
        return decode(file.data, encoding)
    except Refusal as refusal:
        raise in_file(file.name, refusal) from refusal


def in_file(name: str, refusal: Refusal, advice: str = "") -> UnclearFile:
    encodings = refusal.encodings if isinstance(refusal, UnclearFile) else ()
    return UnclearFile(f"In “{name}”: {refusal} {advice}".strip(), encodings)


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
