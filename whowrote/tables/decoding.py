"""Bytes to text, or a refusal where the encoding is in doubt."""

import codecs
import re

import chardet

from whowrote.errors import Refusal
from whowrote.tables.reading import UnclearFile
from whowrote.tables.table import excerpt

ERAS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC | chardet.EncodingEra.DOS
"""Excel saves CSV in the encodings of Windows, of the old Macintosh and of MS-DOS."""
CLEAR_LEAD = 0.01
"""How much more confident chardet must be of one encoding than of any that gives another text."""
NOT_FOR_FILES = {"idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7"}
CHOOSE = "Choose the encoding (on the command line: --encoding NAME)."


def decode(data: bytes, chosen: str) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    encoding = chosen or _detect(data)
    try:
        if codecs.lookup(encoding).name in NOT_FOR_FILES:
            raise LookupError(encoding)
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except UnicodeDecodeError as error:
        raise UnclearFile(f"{_place_of(error, encoding)} Type it again there, or choose another encoding.") from error
    except (LookupError, ValueError) as error:
        raise UnclearFile(f"“{excerpt(encoding)}” is not an encoding. Try utf-8 or windows-1252.") from error


def _detect(data: bytes) -> str:
    guesses = chardet.detect_all(
        data, encoding_era=ERAS, max_bytes=len(data) + 1, ignore_threshold=True, no_match_encoding=None
    )
    best = guesses[0]["encoding"]
    if not best:
        raise Refusal("This is not a table, or it is damaged. Save it as CSV, Excel or JSON Lines.")
    if best.lower().startswith(("ascii", "utf")):
        return "UTF-8" if best.lower() in ("ascii", "utf-8", "utf-8-sig") else best

    _refuse_damaged_utf8(data)
    close = [each["encoding"] or "" for each in guesses if guesses[0]["confidence"] - each["confidence"] < CLEAR_LEAD]
    text = data.decode(best, "replace")
    if rival := next((name for name in close if name and data.decode(name, "replace") != text), None):
        raise _either(data, best, rival)
    return best


def _refuse_damaged_utf8(data: bytes) -> None:
    """One stray byte rules UTF-8 out, and whatever is next best garbles every other accent."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        text = data.decode(errors="replace")
        broken = text.count("\ufffd")
        sound = len(text) - len(text.encode("ascii", "ignore")) - broken
        if 2 * sound >= broken:
            raise UnclearFile(
                f"The file mixes UTF-8 with another encoding. {_place_of(error, 'UTF-8')} "
                "Type it again there, and save the file as UTF-8."
            ) from error


def _either(data: bytes, first: str, second: str) -> UnclearFile:
    words = (found[0] for found in re.finditer(rb"\w{0,12}[\x80-\xff][\w\x80-\xff]{0,12}", data))
    word = next((each for each in words if each.decode(first, "replace") != each.decode(second, "replace")), b"")
    readings = [f"“{word.decode(name, 'replace')}” in {name}" for name in (first, second)]
    return UnclearFile(f"The file's encoding is unclear: it says {', and '.join(readings)}. {CHOOSE}", [first, second])


def _place_of(error: UnicodeDecodeError, encoding: str) -> str:
    before = error.object[: error.start].decode(encoding, "replace").split("\n")
    after = error.object[error.start : error.start + 20].decode(encoding, "replace").splitlines()
    words = before[-1][-20:] + "".join(after[:1])
    return f"Line {len(before):,} has a character that is not {encoding}, in “{words}”."
