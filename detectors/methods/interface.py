"""What every detector method is: texts are measured once, then fitted and scored fold by fold."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from detectors.folds import FOLDS, Fold, story_folds
from whowrote.articles.text.recipe import HUMAN
from whowrote.errors import Refusal
from whowrote.neural.curves import Curve
from whowrote.options import option

if TYPE_CHECKING:
    from whowrote.neural.loading import Located


@dataclass(frozen=True)
class Options:
    seed: int = option(0, least=0, most=2**31, help="Fixes the folds and the training.")
    attribute: bool = option(False, label="Name the author", help="Also guess which generator wrote each text.")
    robustness: bool = option(False, help="Also score altered copies, and each generator with a fit that never saw it.")


@dataclass
class Context:
    """What a method may use, and what it tells about its run."""

    language: str
    own_models: Path
    cache: Path
    report: Callable[[float, str], None] = lambda share, message: None
    notes: list[str] = field(default_factory=list)
    revisions: dict[str, str] = field(default_factory=dict)
    """Of each model that has been used. Once a model is here, no other revision of it is taken."""
    curves: list[Curve] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    @contextmanager
    def stage(self, number: int, count: int, name: str = "") -> Iterator[None]:
        """Within it, progress counts as that of one among `count` equal stages."""
        outer = self.report

        def report(share: float, message: str) -> None:
            outer((number + share) / count, ". ".join(part for part in (name, message) if part))

        self.report = report
        try:
            self.report(0, "")
            yield
        finally:
            self.report = outer

    def counted(self, texts: Sequence[str]) -> Iterator[str]:
        for done, text in enumerate(texts):
            self.report(done / len(texts), f"{done:,} of {len(texts):,} texts measured")
            yield text

    def locate(self, name: str) -> "Located":
        # torch is an extra, and the web process never loads it.
        from whowrote.neural.loading import locate

        located = locate(name, self.own_models, self.revisions.get(name))
        self.revisions.setdefault(name, located.revision)
        return located

    def default_model(self, english: str, multilingual: str) -> str:
        if self.english:
            return english
        try:
            return self.locate(multilingual).name
        except Refusal:
            self.note(
                f"{multilingual}, the default for this language, could not be downloaded. {english} stood in, "
                "and it knows little but English."
            )
            return english

    @property
    def english(self) -> bool:
        return self.language.partition("-")[0] == "en"


@dataclass(frozen=True)
class Training:
    features: np.ndarray
    sources: np.ndarray
    stories: np.ndarray
    validation: np.ndarray
    """Which rows lie in the validation split. A method that needs none fits on them too."""
    folder: Path
    """Where a fit that is slow to repeat keeps its weights, and finds them again."""

    @property
    def is_machine(self) -> np.ndarray:
        return self.sources != HUMAN

    @property
    def classes(self) -> np.ndarray:
        return np.where(self.is_machine, "machine", HUMAN)

    def rows(self, indices: np.ndarray) -> "Training":
        return replace(
            self,
            features=self.features[indices],
            sources=self.sources[indices],
            stories=self.stories[indices],
            validation=self.validation[indices],
        )

    def folds(self, seed: int, count: int = FOLDS) -> Iterator[Fold]:
        return story_folds(self.is_machine, self.stories, seed, count)


class Prediction(NamedTuple):
    p_machine: np.ndarray
    """At equal odds of human and machine, whatever the training counts."""
    authors: np.ndarray | None = None


Predictor = Callable[[np.ndarray], Prediction]


class Method(ABC):
    """Import scikit-learn, torch and the like where they are used: forms and `detect --help` load every method."""

    options_class: ClassVar[type[Options]] = Options
    summary: ClassVar[str]
    needs_model: ClassVar[bool] = False
    shareable: ClassVar[bool] = False
    """Whether `measure` is slow and cached, so that other workers can do parts of it."""
    repeatable: ClassVar[bool] = True
    """Whether `measure` is sure to give a text the same row another time."""
    stories_needed: ClassVar[int | None] = None
    """It is fitted on no more stories of the train and validation splits than this."""

    def __init__(self, options: Any, context: Context) -> None:
        self.options = options
        self.context = context

    def model_names(self) -> dict[str, str]:
        """The local model that each option means, with its default worked out."""
        return {}

    def measure(self, texts: Sequence[str]) -> np.ndarray:
        """A row per text, which depends on no label and on no other text."""
        return np.array(texts, dtype=object)

    @abstractmethod
    def fit(self, training: Training) -> Predictor: ...
