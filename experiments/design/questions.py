"""Background questions and the questions of a trial: what they offer and what counts as an answer."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

from django.utils.formats import get_format
from django.utils.translation import gettext as _

from experiments.answers.columns import RESERVED_NAMES
from whowrote.errors import Refusal
from whowrote.options import Closed, option
from whowrote.tables.numbers import POINT, AmbiguousNumber, read_number

MAX_TEXT = 5000
NAME_LENGTH = 60
LARGEST_NUMBER = 10**15
CONFIDENCE = "confidence"
IMPORTED = "imported_"
"""Before the name of an imported column whose own name a question cannot have."""
NAME = re.compile(r"[^\W\d_](_?[^\W_])*")
COMPARISON = re.compile(r"(<=|>=|<|>|=)\s*(-?\d+(?:\.\d+)?)")
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}

Page = Literal["background", "trial"]
Value = str | int | float
NumberReader = Callable[[str], float]
WITH_DECIMAL_POINT: NumberReader = partial(read_number, decimal_mark=POINT)


def coded(**wordings: str) -> tuple[str, ...]:
    """Options that store a code, whatever their wording or language."""
    return tuple(f"{code} | {wording}" for code, wording in wordings.items())


@dataclass(frozen=True)
class Question(Closed):
    name: str = option(longest=NAME_LENGTH, main=True, help="Its column in the export.")
    label: str = option(main=True, lines=2, label="Question")
    page: Page = option(
        "background", main=True, wordings={"background": "Once, at the start", "trial": "On every trial"}
    )
    kind: Literal["choice", "scale", "number", "text"] = option("choice", main=True)
    options: tuple[str, ...] = option(
        (), main=True, lines=3, help="One per line. A scale stores 1, 2, 3. “dk | Denmark” stores dk."
    )
    hint: str = option("", lines=2)
    least: float | None = option(None, label="Lowest number")
    most: float | None = option(None, label="Highest number")
    screen_out: tuple[str, ...] = option(
        (), lines=2, label="Screen out if", help="One per line: an option, or a rule such as > 65."
    )
    required: bool = option(True)
    identifying: bool = option(True, help="Rare answers are masked in anonymised exports.")

    @cached_property
    def choices(self) -> list[tuple[str, str]]:
        """Each option's stored value and its wording."""
        if self.kind == "scale":
            return [(str(point), wording) for point, wording in enumerate(self.options, 1)]
        if self.kind == "choice":
            return [(line.partition("|")[0].strip(), line.rpartition("|")[2].strip()) for line in self.options]
        return []

    @cached_property
    def _values_by_spelling(self) -> dict[str, str]:
        by_wording = {wording.casefold(): value for value, wording in self.choices}
        return by_wording | {value.casefold(): value for value, _ in self.choices}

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
        spelled = self._values_by_spelling
        value = spelled.get(given.casefold()) or spelled.get(re.sub(r"(?<=\d)[.,]0{1,2}$", "", given))
        if value is None:
            raise ValueError(_("Please choose one of the options."))
        return int(value) if self.kind == "scale" else value

    def screens_out(self, value: Value | None) -> bool:
        if value is None:
            return False
        for rule in self.screen_out:
            if comparison := self._comparison(rule):
                if isinstance(value, int | float) and OPERATORS[comparison[1]](value, float(comparison[2])):
                    return True
            elif self.parse(rule) == value:
                return True
        return False

    def check(self) -> None:
        if problem := self._problem():
            raise Refusal(f"The question “{self.name}”: {problem}")

    def _problem(self) -> str:
        if not NAME.fullmatch(self.name) or self.name != self.name.casefold():
            return "for its name, use small letters, digits and _, as in first_language."
        if self.name in RESERVED_NAMES:
            return "the export has a column of this name already. Choose another."
        if not self.label.strip():
            return "it needs its wording."
        values = [value.casefold() for value, _ in self.choices]
        if self.kind in ("choice", "scale") and len(set(values) - {""}) < max(2, len(values)):
            return "give at least two options, one per line, all different."
        if self.name == CONFIDENCE and (self.kind, self.page) != ("scale", "trial"):
            return "the results read confidence as a scale on every trial, from unsure to sure."
        if any(abs(limit) > LARGEST_NUMBER for limit in (self.least, self.most) if limit is not None):
            return f"a limit can be at most {LARGEST_NUMBER:,}."
        if self.screen_out and self.page != "background":
            return "only a question at the start can screen people out."
        try:
            for rule in self.screen_out:
                if not self._comparison(rule):
                    self.parse(rule)
        except ValueError:
            return "each line that screens out is an option, or for numbers a rule such as > 65."
        return ""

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
