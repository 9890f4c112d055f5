"""Columns that say who somebody is, as survey tools and panels add them to a file."""

import ipaddress
import re
from collections.abc import Collection

WHOSE = r"(?:recipient|participant|respondent|subject|user|client|remote|worker|your)?"
IP_NAME = re.compile(rf"{WHOSE}ip(?:v[46])?(?:add?r\w*|hash)?|remote(?:addr\w*|host)|\w*forwardedfor")
PANEL_ID_NAME = re.compile(
    rf"{WHOSE}[pu]?id|(?:prolific|mturk|sona|panel)(?:worker)?(?:p?id|code)?|surveycode|serial|ref|token"
    r"|(?:session|study|assignment|hit|response|submission)id|external(?:data)?reference"
)
CONTACT_NAME = re.compile(
    rf"{WHOSE}(?:(?:first|last|full|sur|given|family)?name|e?mail(?:add?r\w*)?|(?:tele)?phone(?:number)?)"
    r"|(?:location|geo|gps)?(?:latitude|longitude|lat|lon|lng)|(?:http)?(?:useragent|referr?er)"
)

IP_LIKE = re.compile(r"(?<![\w./])(?:\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)|[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}\b)", re.I)
EMAIL_ADDRESS = re.compile(r"[^@\s]+@[\w-]+(?:\.[\w-]+)+")
PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")


def holds_ip_addresses(column: str, values: Collection[str]) -> bool:
    if IP_NAME.fullmatch(_letters(column)):
        return True
    return any(_is_ip_address(found) for value in values for found in IP_LIKE.findall(value))


def holds_panel_ids(column: str, values: Collection[str]) -> bool:
    return bool(PANEL_ID_NAME.fullmatch(_letters(column))) or any(map(PROLIFIC_ID.fullmatch, values))


def is_personal(column: str, values: Collection[str]) -> bool:
    """By its name, or by its values whatever its name."""
    if CONTACT_NAME.fullmatch(_letters(column)) or any(map(EMAIL_ADDRESS.fullmatch, values)):
        return True
    return holds_ip_addresses(column, values) or holds_panel_ids(column, values)


def _letters(column: str) -> str:
    return re.sub(r"[\W_]", "", column.casefold())


def _is_ip_address(text: str) -> bool:
    try:
        return not ipaddress.ip_address(text).is_unspecified
    except ValueError:
        return False
