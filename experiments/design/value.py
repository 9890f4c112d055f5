"""The design: one value that says all that participants get, and how it will be analysed.

Its types hold what any stored design keeps to. `check` holds what a researcher may set today.
"""

import json
import secrets
from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

from django.conf import settings

from experiments.design.questions import CONFIDENCE, NAME_LENGTH, Page, Question
from experiments.trials import DEFAULT_TRIAL_TYPE, TRIAL_TYPES, trial_type_named
from experiments.trials.interface import TrialType
from whowrote.errors import Refusal
from whowrote.options import Closed, Option, as_plain, describe, option, parse

MAIN, PRACTICE = "main", "practice"
DEFAULT_CONDITION = "standard"
MOST_TRIALS = 200
MOST_ARTICLES = 10**6
LARGEST = 2**63 - 1
LONGEST_TEXT = 20_000
LANGUAGES = dict(settings.LANGUAGES)

Flag = Literal["failed_checks", "speeding", "copying", "left_tab", "translated"]
FLAGS: dict[str, str] = {
    "failed_checks": "Failing attention checks",
    "speeding": "Speeding",
    "copying": "Copying text",
    "left_tab": "Leaving the tab",
    "translated": "Translating the page",
}
Include = Literal["counted", "finished", "everybody"]


@dataclass(frozen=True)
class Block(Closed):
    """A run of trials of one type."""

    name: str = option(MAIN, longest=NAME_LENGTH)
    trials: int = option(16, least=1, main=True, label="Trials per person")
    judgments: int = option(
        20, least=1, most=10_000, main=True, label="Judgments per article", help="At least, in each condition."
    )
    trial_type: str = option(
        DEFAULT_TRIAL_TYPE, main=True, wordings={name: each.label for name, each in TRIAL_TYPES.items()}
    )
    article_count: int | None = option(
        None, least=1, most=MOST_ARTICLES, label="Articles", help="Empty: as many as the pool allows."
    )
    machine_share: int = option(50, least=1, most=99, label="Machine articles, %")
    tell_share: bool = option(False, label="Tell participants the share of machine articles")
    generators: tuple[str, ...] = option((), longest=MOST_ARTICLES, help="None: all of them.")
    only_machine_articles: tuple[str, ...] = option((), longest=MOST_ARTICLES, help="Their ids. None: any.")
    selected_against: str = option("", help="The detector that those articles fooled.")
    attention_checks: int = option(0, least=0, most=10, help="Per person.")

    @property
    def kind(self) -> TrialType:
        return trial_type_named(self.trial_type)

    @property
    def share(self) -> Fraction:
        """Of the trials, those whose class is machine."""
        return self.kind.fixed_share or Fraction(self.machine_share, 100)


@dataclass(frozen=True)
class Condition(Closed):
    """A named set of changes to what participants get."""

    name: str = option(longest=NAME_LENGTH, main=True, help="Participants never see it.")
    show_headline: bool = option(True, main=True)
    practice_trials: int = option(0, least=0, most=50, main=True, help="With feedback.")
    feedback: bool = option(False, main=True, label="Feedback after each trial")


def _text(label: str, lines: int = 2, main: bool = False) -> Any:
    return option("", label=label, lines=lines, longest=LONGEST_TEXT, main=main)


@dataclass(frozen=True)
class Texts(Closed):
    """In Markdown. An empty one is the default, which follows the study's language."""

    title: str = _text("Title", 0, main=True)
    consent: str = _text("Information and consent", 12, main=True)
    adult: str = _text("Tick box: age")
    native: str = _text("Tick box: language")
    agree: str = _text("Tick box: consent")
    instructions: str = _text("Instructions", 4, main=True)
    question: str = _text("The question of each trial")
    reminder: str = _text("Note below the question")
    check: str = _text("Attention check, where {answer} is the option to choose")
    debrief: str = _text("Debrief", 4, main=True)
    screened_out: str = _text("To those who are screened out")
    full: str = _text("To those who find the study full")
    declined: str = _text("To those who decline")

    @property
    def tick_boxes(self) -> dict[str, str]:
        """Each box of the consent form, by its field."""
        return {"adult": self.adult, "native": self.native, "consent": self.agree}


@dataclass(frozen=True)
class ExclusionRules(Closed):
    exclude_for: tuple[Flag, ...] = option((), wordings=FLAGS, help="What is not ticked is only flagged.")
    allowed_failed_checks: int = option(0, least=0, most=LARGEST)
    speeding_seconds: int = option(
        5, least=0, most=LARGEST, label="Speeding, seconds", help="A median time per trial below this is speeding."
    )
    allowed_tab_leaves: int = option(2, least=0, most=LARGEST, help="Trials on which one may leave the tab.")


@dataclass(frozen=True)
class Population(Closed):
    """Whose answers an export or an analysis takes."""

    include: Include = option(
        "counted",
        main=True,
        label="Participants",
        help="Finishers who are not excluded, all finishers, or unfinished runs too.",
    )


@dataclass(frozen=True)
class AnalysisPlan(Population):
    term: tuple[str, ...] = option(
        (),
        main=True,
        label="Model terms",
        help="condition, source, or a background question. Empty: the usual three.",
    )
    random: Literal["slopes", "crossed", "article"] = option(
        "slopes",
        main=True,
        label="Random effects",
        help=(
            "Intercepts and slopes for articles and participants; their intercepts only; or intercepts for articles "
            "alone, as in the paper."
        ),
    )


@dataclass(frozen=True)
class Design(Closed):
    language: str = option("en", main=True, label="Language of the pages", wordings=LANGUAGES)
    seed: int = option(0, least=0, most=LARGEST, help="Fixes the selection and the assignment.")
    blocks: tuple[Block, ...] = option((Block(),))
    conditions: tuple[Condition, ...] = option((Condition(DEFAULT_CONDITION),))
    questions: tuple[Question, ...] = option(())
    texts: Texts = option(Texts())
    exclusions: ExclusionRules = option(ExclusionRules())
    analysis: AnalysisPlan = option(AnalysisPlan())

    @property
    def block(self) -> Block:
        """The one that counts. A condition's practice is made from it."""
        return self.blocks[0]

    @property
    def trial_type(self) -> TrialType:
        return self.block.kind

    @property
    def condition_names(self) -> list[str]:
        return [condition.name for condition in self.conditions]

    @property
    def confidence_points(self) -> int | None:
        return next((len(question.choices) for question in self.questions if question.name == CONFIDENCE), None)

    @property
    def model_terms(self) -> list[str]:
        """What the mixed model can take."""
        closed = [question.name for question in self.questions_on("background") if question.kind != "text"]
        return ["condition", "source", *closed]

    def questions_on(self, page: Page) -> list[Question]:
        return [question for question in self.questions if question.page == page]

    def settings(self) -> dict[str, Any]:
        """The single values, under the flat names that the form, the API and the command line give them."""
        values = vars(self) | vars(self.block) | vars(self.exclusions)
        return {each.name: values[each.name] for each in SETTINGS}

    def with_settings(self, **changes: Any) -> "Design":
        """Each goes to the part of the design that has a field of its name."""
        plain = as_plain(self)
        for name, value in changes.items():
            parts = (plain["blocks"][0], plain["exclusions"])
            next((part for part in parts if name in part), plain)[name] = value
        return parse(Design, plain)

    def with_block(self, **changes: Any) -> "Design":
        return replace(self, blocks=(replace(self.block, **changes),))

    def check(self) -> None:
        if self.language not in LANGUAGES:
            raise Refusal(f"The pages cannot be in “{self.language}”. There are: {', '.join(LANGUAGES)}.")
        if len(self.blocks) != 1 or self.block.name in ("", PRACTICE):
            raise Refusal("A design has one block, with a name. Practice is set for each condition.")
        trial_type_named(self.block.trial_type)
        if self.block.trials > MOST_TRIALS:
            raise Refusal(f"The trials per person must be at most {MOST_TRIALS}, not {self.block.trials}.")
        if self.block.article_count == 1:
            raise Refusal("A study needs at least 2 articles.")

        if not self.conditions:
            raise Refusal("A study needs at least one condition. Add one to its design.")
        _refuse_shared_names("condition", self.condition_names)
        _refuse_shared_names("question", [question.name for question in self.questions])
        for question in self.questions:
            question.check()

        if self.texts.check and "{answer}" not in self.texts.check:
            raise Refusal("The attention check must say which option to choose. Write {answer} where it belongs.")
        if unknown := set(self.analysis.term) - set(self.model_terms):
            raise Refusal(f"“{min(unknown)}” is not a term. There are: {', '.join(self.model_terms)}.")
        if "\\u0000" in json.dumps(as_plain(self)).replace("\\\\", ""):
            raise Refusal("A design cannot hold the character NUL.")


SETTINGS: list[Option] = [
    each
    for part in (Block, Design, ExclusionRules)
    for each in describe(part)
    if not each.is_nested and each.name not in ("name", "only_machine_articles", "selected_against")
]


def random_seed() -> int:
    return secrets.randbelow(2**31)


def _refuse_shared_names(noun: str, names: list[str]) -> None:
    if "" in names or any(count > 1 for count in Counter(names).values()):
        raise Refusal(f"Each {noun} needs a name of its own.")
