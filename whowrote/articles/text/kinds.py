"""Kinds of text. A pool's kind says how its texts are prepared, prompted for, cut, audited and shown."""

from dataclasses import dataclass
from enum import Enum, auto

from whowrote.errors import Refusal


class Unit(Enum):
    """What a text is made of, and so where it can be cut."""

    SENTENCE = auto()
    LINE = auto()
    DEFINITION = auto()
    """Whatever starts at the margin after an empty line, such as a function."""


@dataclass(frozen=True)
class Kind:
    name: str
    label: str
    unit: Unit
    as_written: bool = True
    """Human texts stay as they are, and machine versions are made to match them. Otherwise both are cut alike."""

    def __str__(self) -> str:
        return self.name


PROSE = Kind("prose", "Prose: essays, abstracts, stories", Unit.SENTENCE)
NEWS = Kind("news", "News, cut to 100 to 150 words", Unit.SENTENCE, as_written=False)
SHORT = Kind("short", "Short texts: reviews, posts", Unit.SENTENCE)
VERSE = Kind("verse", "Verse", Unit.LINE)
DIALOGUE = Kind("dialogue", "Dialogue, with a line for each turn", Unit.LINE)
CODE = Kind("code", "Program code", Unit.DEFINITION)

KINDS = {kind.name: kind for kind in (PROSE, NEWS, SHORT, VERSE, DIALOGUE, CODE)}
KIND_CHOICES = [(kind.name, kind.label) for kind in KINDS.values()]
DEFAULT_KIND = PROSE.name


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise Refusal(f"There is no kind of text “{name}”. There are: {', '.join(KINDS)}.")
    return KINDS[name]
