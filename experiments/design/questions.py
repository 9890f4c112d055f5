"""Background questions and the questions of a trial: what they offer and what counts as an answer."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from django.utils.formats import get_format
from django.utils.translation import gettext as _

from whowrote.tables.numbers import POINT, AmbiguousNumber, read_number

MAX_TEXT = 5000
NAME_LENGTH = 60
LARGEST_NUMBER = 10**15
CONFIDENCE = "confidence"
IMPORTED = "imported_"
"""Before the name of an imported column whose own name a question cannot have."""
COMPARISON = re.compile(r"(<=|>=|<|>|=)\s*(-?\d+(?:\.\d+)?)")
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}

Value = str | int | float
NumberReader = Callable[[str], float]
WITH_DECIMAL_POINT: NumberReader = partial(read_number, decimal_mark=POINT)


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def coded(**wordings: str) -> str:
    """Options that store a code, whatever their wording or language."""
    return "\n".join(f"{code} | {wording}" for code, wording in wordings.items())


@dataclass(frozen=True)
class Spec:
    page: str
    name: str
    kind: str
    label: str
    hint: str = ""
    options: str = ""
    required: bool = True
    identifying: bool = False
    least: float | None = None
    most: float | None = None
    screen_out: str = ""

    @cached_property
    def choices(self) -> list[tuple[str, str]]:
        """Each option's stored value and its wording."""
        if self.kind == "scale":
            return [(str(point), line) for point, line in enumerate(lines(self.options), 1)]
        if self.kind == "choice":
            return [(line.partition("|")[0].strip(), line.rpartition("|")[2].strip()) for line in lines(self.options)]
        return []

    @property
    def is_imported(self) -> bool:
        """Made from a column of a file: nobody has worded it."""
        return self.label == self.name and not self.required

    def parse(self, given: str, number_reader: NumberReader = WITH_DECIMAL_POINT) -> Value | None:
        """The value to store, or None for no answer. Raises ValueError with words for the participant."""
        given = given.replace("\x00", "").replace("\r\n", "\n").strip()
        if not given:
            return None
        if self.kind == "text":
            if len(given) > MAX_TEXT:
                raise ValueError(_("Please write at most %(count)s characters.") % {"count": MAX_TEXT})
            return given
        if self.kind == "number":
            return self._number(given, number_reader)
        spelled = {label.casefold(): value for value, label in self.choices} | {
            v.casefold(): v for v, _ in self.choices
        }
        value = spelled.get(given.casefold()) or spelled.get(re.sub(r"(?<=\d)[.,]0{1,2}$", "", given))
        if value is None:
            raise ValueError(_("Please choose one of the options."))
        return int(value) if self.kind == "scale" else value

    def screens_out(self, value: Value | None) -> bool:
        for rule in lines(self.screen_out) if value is not None else ():
            if comparison := self._comparison(rule):
                if isinstance(value, int | float) and OPERATORS[comparison[1]](value, float(comparison[2])):
                    return True
            elif self.parse(rule) == value:
                return True
        return False

    def check_rules(self) -> None:
        for rule in lines(self.screen_out):
            if not self._comparison(rule):
                self.parse(rule)

    def _comparison(self, rule: str) -> re.Match[str] | None:
        return COMPARISON.fullmatch(rule) if self.kind in ("number", "scale") else None

    def _number(self, given: str, number_reader: NumberReader) -> int | float:
        try:
            number = number_reader(given.removesuffix("%").strip())
        except AmbiguousNumber as ambiguous:
            large, small = ambiguous.spelled(get_format("DECIMAL_SEPARATOR"))
            question = _("Do you mean %(large)s or %(small)s? Please write it that way.")
            raise ValueError(question % {"large": large, "small": small}) from ambiguous
        except ValueError:
            number = math.nan
        if not abs(number) < LARGEST_NUMBER:
            raise ValueError(_("Please enter a number."))
        if self.least is not None and number < self.least:
            raise ValueError(_("Please enter %(least)g or more.") % {"least": self.least})
        if self.most is not None and number > self.most:
            raise ValueError(_("Please enter %(most)g or less.") % {"most": self.most})
        return int(number) if number.is_integer() else number
