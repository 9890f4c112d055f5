"""Several files as one: a zip archive, which is read in memory and never unpacked to disk."""

import contextlib
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from whowrote.errors import Refusal
from whowrote.tables import limits
from whowrote.tables.table import File, excerpt

ZIP = b"PK\x03\x04"
DIRECTORY_ENTRY = b"PK\x01\x02"
WORKBOOK_PARTS = re.compile(r"\[Content_Types\]\.xml|mimetype|xl/.*\.(xml|bin)")
ENCRYPTED, NAMED_IN_UTF8 = 0x1, 0x800
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


def is_archive(file: File) -> bool:
    """An Excel workbook is a zip file too."""
    return file.data.startswith(ZIP) and not any(map(WORKBOOK_PARTS.fullmatch, open_zip(file.data).namelist()))


def open_zip(data: bytes) -> zipfile.ZipFile:
    # Counted before zipfile makes an object of each. Folders and a Mac's hidden files are entries too.
    limits.check_files(data.count(DIRECTORY_ENTRY) // 3, 0)
    with _refusing_damage():
        return zipfile.ZipFile(io.BytesIO(data))


def unpacked_size(data: bytes) -> int:
    return sum(entry.file_size for entry in open_zip(data).infolist())


def read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """No more than the size that the archive declares, which is what the limits were checked on."""
    if entry.flag_bits & ENCRYPTED:
        raise Refusal("The archive has a password. Pack it again without one.")
    # zipfile cannot bound what the other methods unpack to.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refusal("The archive has an unusual compression. Pack it again as an ordinary zip file.")
    with _refusing_damage(), archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)


def member_names(data: bytes) -> list[str]:
    return list(_entries(open_zip(data)))


def members(data: bytes) -> list[File]:
    """Each is named by its path in the archive."""
    archive = open_zip(data)
    return [File(name, read_entry(archive, entry)) for name, entry in _entries(archive).items()]


def as_one_file(files: Iterable[File]) -> File:
    """A single file as it is, and several as an archive, in which an archive among them is a folder."""
    given = _within_limits(files)
    if len(given) == 1 and "/" not in given[0].name:
        return given[0]

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in _by_name(_within_limits(_opened(given))).items():
            archive.writestr(name, data)
    return File("files.zip", packed.getvalue())


def files_in(folder: Path) -> Iterator[File]:
    """All files below a folder, each named by its path from the folder's own name on."""
    paths, size = {}, 0
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not _is_hidden(name):
            paths[f"{folder.resolve().name}/{name}"] = path
            size += path.stat().st_size
            limits.check_files(len(paths), size)
    if not paths:
        raise Refusal(f"The folder {folder} has no files.")
    for name, path in paths.items():
        yield File(name.encode(errors="replace").decode(), path.read_bytes())


def _opened(files: Iterable[File]) -> Iterator[File]:
    for file in files:
        if "/" in file.name or not is_archive(file):
            yield file
            continue
        folder = PurePosixPath(file.name).stem
        for name, data in members(file.data):
            yield File(name if name.startswith(f"{folder}/") else f"{folder}/{name}", data)


def _within_limits(files: Iterable[File]) -> list[File]:
    kept, size = [], 0
    for file in files:
        kept.append(file)
        size += len(file.data)
        if len(kept) > 1:
            limits.check_files(len(kept), size)
    return kept


def _by_name(files: Iterable[File]) -> dict[str, bytes]:
    named = {}
    for name, data in files:
        if name in named:
            raise _named_twice(name)
        named[name] = data
    return named


def _entries(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    entries = {}
    for entry in archive.infolist():
        name = _name_of(entry)
        if entry.filename.endswith(("/", "\\")) or _is_hidden(name):
            continue
        if name in entries:
            raise _named_twice(name)
        entries[name] = entry
    limits.check_files(len(entries), sum(entry.file_size for entry in entries.values()))
    return {name: entries[name] for name in sorted(entries, key=_natural_order)}


def _name_of(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & NAMED_IN_UTF8:
        # A Mac writes UTF-8 without saying so.
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    steps = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
    return "/".join(step for step in steps if step not in ("", ".", ".."))


def _is_hidden(name: str) -> bool:
    return not name or any(step.startswith((".", "__MACOSX", "~$")) for step in name.split("/"))


def _natural_order(name: str) -> str:
    """So that 2.txt comes before 10.txt."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)


def _named_twice(name: str) -> Refusal:
    return Refusal(f"Two files are named “{excerpt(name)}”. Rename one, or put them in folders and give those.")


@contextlib.contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise Refusal(f"The file is not a readable workbook or archive ({error}). Get or save it again.") from error
