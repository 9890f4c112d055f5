"""Reading a chat model's verdict: human or AI, and how sure it is from 1 to 5."""

import math
import re

from whowrote.endpoints.reasoning import answer_of

LABEL = r"\b(?:human|ai|machine)\b"
DIGIT = r"(?<![\d.])[1-5](?![\d%]|[.,]\d)"
FILLER = (
    r"(?:[\W_]|\b(?:written|generated|authored|confidence|certainty|sureness|score|level|rating|with|my|a|of|is)\b)"
)

SCALE = re.compile(r"(?:/|out of) ?5\b|\b[1-5] ?(?:-|–|to|or) ?[1-5]\b")
RULED_OUT = re.compile(
    r"(?:\b(?:not|no|non|never|neither|nor|than|unlikely|instead of)|n['’]t)"
    rf"(?:[ -]+(?:an?|by|be|to|from|written|generated|made|likely))*[ -]+{LABEL}|{LABEL}[ -]like\b"
)
EITHER = re.compile(rf"{LABEL} ?(?:or|/) ?(?:an? )?{LABEL}")
# A number that counts something, as in "AI, 2 typos aside", is no confidence.
VERDICT = re.compile(rf"({LABEL}){FILLER}{{0,40}}?({DIGIT})(?! +(?!(?:or|and|but|vs|as|since|because|confidence)\b)\w)")
ANNOUNCED = re.compile(r"\b(?:answer|verdict|conclusion)(?: is)?\W*$")


def signed_confidence(reply: str) -> float:
    """From -5, surely human, to 5, surely machine. A reply with no verdict, or with two, is an abstention: NaN."""
    text = re.sub(r"[*_`#]", "", answer_of(reply).casefold())
    for distraction in (SCALE, EITHER, RULED_OUT):
        text = distraction.sub("", text)

    found = list(VERDICT.finditer(text))
    # Reasoning may weigh both verdicts. What is announced as the answer, or has a line to itself, outranks it.
    announced = [each for each in found if ANNOUNCED.search(text[: each.start()])]
    lines = {line.strip(" \t\r.!()-") for line in text.split("\n")}
    alone = [each for each in found if each[0] in lines]
    verdicts = {_signed(each[1], each[2]) for each in announced[-1:] or alone or found}
    if not found:
        verdicts = _loose_verdicts(text)
    return verdicts.pop() if len(verdicts) == 1 else math.nan


def _loose_verdicts(text: str) -> set[int]:
    """As in "AI, and I would say 4" or "4, human"."""
    if len(text.split()) > 12 or re.search(r"\b(?:cannot|can['’]t|whether|if)\b", text):
        return set()
    return {_signed(label, digit) for label in re.findall(LABEL, text) for digit in re.findall(DIGIT, text)}


def _signed(label: str, digit: str) -> int:
    return -int(digit) if label == "human" else int(digit)
