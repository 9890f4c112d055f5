import re

from django.conf.locale import LANG_INFO

from whowrote.errors import Refusal


def language_tag(text: str) -> str:
    """A tag such as `da` or `pt-br`, from a tag or from a language's name."""
    tag = text.strip().casefold().replace("_", "-")
    for code, info in LANG_INFO.items():
        if tag in (str(info.get("name")).casefold(), str(info.get("name_local")).casefold()):
            return code
    if not re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]{2,8}){0,2}", tag):
        raise Refusal(f"“{text}” is not a language. Give a code such as en, da or ru.")
    return tag


def language_name(tag: str) -> str:
    return str(_info(tag).get("name", tag)) if tag != "zh" else "Chinese"


def direction(tag: str) -> str:
    known = _info(tag)
    return ("rtl" if known["bidi"] else "ltr") if "bidi" in known else "auto"


def _info(tag: str) -> dict:
    return dict(LANG_INFO.get(tag) or LANG_INFO.get(tag.partition("-")[0]) or {})
