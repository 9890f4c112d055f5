"""What says who somebody is in a file of answers: whole columns, and parts of what people wrote."""

import ipaddress
import re
from collections.abc import Collection
from typing import NamedTuple

REMOVED = "[removed]"

WHOSE = r"(?:recipient|participant|respondent|subject|student|user|client|remote|worker|your)"
PANEL = r"(?:prolific|m ?turk|sona|panel|cloud ?research)"
ID = r"[pu]?id(?:entifier|s)?"
SHORT_ANSWER = re.compile(r"\d{1,2}|yes|no|y|n|true|false", re.IGNORECASE)


class Identifier(NamedTuple):
    """One way of saying who somebody is."""

    whole_name: str
    """A pattern for a column's name, with its letters and digits run together."""
    words_in_name: str
    """A pattern for some words of a longer name."""
    value: re.Pattern[str]

    def is_named_by(self, column: str, cells: Collection[str]) -> bool:
        if re.fullmatch(self.whole_name, re.sub(r"[\W_]", "", column.casefold())):
            return True
        words = re.findall(r"[^\W\d_]+", column.casefold())
        # “Did you enter your Prolific id?” has the words, but its answers are no ids.
        has_the_words = re.search(rf"\b(?:{self.words_in_name})\b", " ".join(words))
        return bool(has_the_words) and not all(map(SHORT_ANSWER.fullmatch, cells))


IP_ADDRESS = Identifier(
    whole_name=rf"{WHOSE}?ip(?:v[46])?(?:add?r\w*|hash)?|remote(?:addr\w*|host)|\w*forwardedfor",
    words_in_name=rf"{WHOSE}?ipv?(?:add?r\w*)?",
    value=re.compile(
        r"(?<![\w./])(?:(?P<v4>\d{1,3}(?:\.\d{1,3}){3})(?!\.?\d)(?::\d+)?"
        r"|(?P<v6>[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}(?:(?:\.\d{1,3}){3})?)\b)",
        re.IGNORECASE,
    ),
)
PANEL_ID = Identifier(
    whole_name=rf"{WHOSE}?{ID}|{PANEL}(?:worker)?|surveycode|serial|ref|token|(?:study|hit)id"
    r"|external(?:data)?reference",
    words_in_name=rf"{PANEL}.* {ID}|{ID} .*{PANEL}|{WHOSE} \w+ {ID}|pid|(?:session|assignment|response|submission) ?id"
    rf"|(?:your)?(?:{PANEL} ?(?:worker)?|{WHOSE}) ?(?:{ID}|code|number(?! of)|user ?name)",
    # Prolific's, and MTurk's, which a digit tells from a word in capitals.
    value=re.compile(r"(?<![^\W_])(?:[\da-fA-F]{24}|A(?=[A-Z]*\d)[\dA-Z]{11,20})(?![^\W_])"),
)
CONTACT = Identifier(
    whole_name=rf"{WHOSE}?(?:(?:first|last|full|sur|given|family)?name|e?mail(?:add?r\w*)?|(?:tele)?phone)"
    r"|(?:location|geo|gps)?(?:latitude|longitude|lat|lon|lng)|(?:http)?(?:useragent|referr?er)",
    words_in_name=rf"(?:{WHOSE}|{WHOSE}? ?(?:first|last|full|sur|given|family)) ?name"
    rf"|{WHOSE}?(?:e ?mail ?address|(?:tele)?phone ?number)",
    # An e-mail address, with the name before it where a mail program put one.
    value=re.compile(r"(?:^(?:\S+ ){1,3}<(?=\S+>$)|(?<![\w.+-]))[\w.+-]+@[\w-]+(?:\.[\w-]+)+(?:>$)?"),
)
ALL_IDENTIFIERS = (CONTACT, IP_ADDRESS, PANEL_ID)
"""An e-mail address can hold an id, so it goes first."""


def identifies_people(column: str, cells: Collection[str], identifiers: Collection[Identifier]) -> bool:
    """By its name, or because most of its filled cells are identifiers and none of the others is a phrase."""
    if any(identifier.is_named_by(column, cells) for identifier in identifiers):
        return True
    bare = {cell for cell in set(cells) if not without_identifiers(cell, identifiers)}
    others = [cell for cell in cells if cell not in bare]
    return 2 * len(others) < len(cells) and not any(" " in cell for cell in others)


def without_identifiers(text: str, identifiers: Collection[Identifier]) -> str:
    """Each one is replaced by a mark. A text that held nothing else becomes empty."""
    cleaned = text
    for identifier in identifiers:
        cleaned = identifier.value.sub(_replacement, cleaned)
    if cleaned != text and not re.search(r"\w", cleaned.replace(REMOVED, "")):
        return ""
    return cleaned


def holds_any(text: str, identifiers: Collection[Identifier]) -> bool:
    return without_identifiers(text, identifiers) != text


def _replacement(found: re.Match[str]) -> str:
    """A time such as 12:30:45 has the shape of an IP address, and stays."""
    if found.lastgroup and not _is_ip_address(found[found.lastgroup]):
        return found[0]
    return REMOVED


def _is_ip_address(text: str) -> bool:
    try:
        return not ipaddress.ip_address(text).is_unspecified
    except ValueError:
        return False
