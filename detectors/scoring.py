"""Scoring texts with a method, fitted only on other stories."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from detectors.alterations import ALTERATIONS
from detectors.folds import link, stories_per_class
from detectors.methods.interface import Method, Predictor, Training
from whowrote.articles.text import overlap
from whowrote.articles.text.recipe import HUMAN, Text
from whowrote.articles.text.sentences import count_words, tokens
from whowrote.articles.text.versions import recognised_stories
from whowrote.errors import Refusal

FEWEST_STORIES = 4
"""Of each class, so that the folds inside a fold still have both."""
UNSEEN = "unseen: "


class Scored(NamedTuple):
    text: Text
    variant: str
    """Empty for the text itself; else an alteration, or UNSEEN and the generator left out of the fit."""
    p_machine: float | None
    """None is an abstention."""
    author: str = ""


def can_judge(body: str) -> bool:
    return count_words(body) > 1 and bool(tokens(body))


class Fit(NamedTuple):
    fitted_on: np.ndarray
    """Indices among the training texts."""
    scored: np.ndarray
    """Indices among the targets."""
    unseen: str = ""
    """The generator that it is fitted without, if any."""


class Scoring:
    """On the train and validation splits if they have both classes, else out-of-fold on the test."""

    def __init__(self, test: Sequence[Text], others: Sequence[Text], seed: int, stories_needed: int | None = None):
        self.test = test
        self.seed = seed
        self.targets = [text for text in test if can_judge(text.body)]
        if not self.targets:
            raise Refusal("The pool has no articles in its test split. Import some, or split it.")

        others = [text for text in others if can_judge(text.body)]
        target_groups, other_groups = np.split(_story_groups([*self.targets, *others]), [len(self.targets)])
        apart = ~np.isin(other_groups, target_groups)
        self.crossing = int(np.count_nonzero(~apart))
        self.out_of_fold = not _has_both_classes(others, other_groups, apart)

        if self.out_of_fold:
            self.training = self.targets
            self.groups = target_groups
        else:
            chosen = self._fewer(others, other_groups, apart, stories_needed) if stories_needed else apart
            self.training = [others[index] for index in np.flatnonzero(chosen)]
            self.groups = other_groups[chosen]

        human, machine = stories_per_class(_is_machine(self.training), self.groups)
        if min(human, machine) < FEWEST_STORIES:
            raise Refusal(
                f"A detector needs at least {FEWEST_STORIES} human and {FEWEST_STORIES} machine stories to fit and "
                f"calibrate on. The pool has {human} and {machine}. Import or generate more."
            )

    def scores(self, method: Method, folder: Path) -> Iterator[Scored]:
        features, training_features = self._measure(method)
        training = training_of(self.training, training_features, self.groups, folder)
        fits = self._fits(training)
        if method.options.robustness:
            fits += self._without_each_generator(training, fits)

        for number, fit in enumerate(fits):
            is_saved = number == 0 and not self.out_of_fold
            fit_folder = folder if is_saved else folder / "folds" / str(number)
            with method.context.stage(len(fits) + number, 2 * len(fits), f"Fit {number + 1} of {len(fits)}"):
                predictor = method.fit(replace(training.rows(fit.fitted_on), folder=fit_folder))

            texts = [self.targets[index] for index in fit.scored]
            if fit.unseen:
                yield from predict(predictor, texts, features[""][fit.scored], UNSEEN + fit.unseen)
            else:
                for variant, rows in features.items():
                    yield from predict(predictor, texts, rows[fit.scored], variant)

        yield from (Scored(text, "", None) for text in self.test if not can_judge(text.body))

    def _fewer(self, texts: Sequence[Text], groups: np.ndarray, usable: np.ndarray, needed: int) -> np.ndarray:
        """A sample of the usable stories, unless it would leave too few of one class."""
        stories = sorted(set(groups[usable].tolist()))
        if len(stories) <= needed:
            return usable
        sample = np.isin(groups, random.Random(self.seed).sample(stories, needed))
        return sample if _has_both_classes(texts, groups, sample, least=needed // 4) else usable

    def _measure(self, method: Method) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The rows of the targets by variant, and those of the training texts. One call, so a model loads once."""
        originals = [text.body for text in self.targets]
        variants = {"": originals}
        if method.options.robustness:
            for name in ALTERATIONS:
                variants[name] = [self._altered(body, name) for body in originals]

        bodies = [body for variant in variants.values() for body in variant]
        if not self.out_of_fold:
            bodies += [text.body for text in self.training]
        with method.context.stage(0, 2):
            measured = method.measure(bodies)

        *by_variant, rest = np.split(measured, np.arange(1, len(variants) + 1) * len(originals))
        features = dict(zip(variants, by_variant, strict=True))
        return features, features[""] if self.out_of_fold else rest

    def _altered(self, body: str, alteration: str) -> str:
        altered = ALTERATIONS[alteration](body, random.Random(f"{self.seed} {body}"))
        return altered if can_judge(altered) else body

    def _fits(self, training: Training) -> list[Fit]:
        if self.out_of_fold:
            return [Fit(fitted_on, scored) for fitted_on, scored in training.folds(self.seed)]
        return [Fit(np.arange(len(self.training)), np.arange(len(self.targets)))]

    def _without_each_generator(self, training: Training, fits: Sequence[Fit]) -> list[Fit]:
        sources = np.array([text.source for text in self.targets])
        further = []
        for generator in sorted(set(sources.tolist()) - {HUMAN}):
            kept = training.sources != generator
            if not _has_both_classes(self.training, self.groups, kept):
                continue
            for fit in fits:
                scored = fit.scored[np.isin(sources[fit.scored], [HUMAN, generator])]
                if len(scored):
                    further.append(Fit(fit.fitted_on[kept[fit.fitted_on]], scored, generator))
        return further


def training_of(texts: Sequence[Text], features: np.ndarray, groups: np.ndarray, folder: Path) -> Training:
    validation = np.array([text.split == "validation" for text in texts])
    return Training(features, np.array([text.source for text in texts]), groups, validation, folder)


def predict(predictor: Predictor, texts: Sequence[Text], features: np.ndarray, variant: str = "") -> Iterator[Scored]:
    chances, authors = predictor(features)
    for index, text in enumerate(texts):
        chance = None if np.isnan(chances[index]) else float(chances[index])
        yield Scored(text, variant, chance, "" if authors is None else str(authors[index]))


def _story_groups(texts: Sequence[Text]) -> np.ndarray:
    """Twins and versions of one text share a group, even where their stories say otherwise."""
    stories = recognised_stories(texts)
    twins = overlap.duplicates(text.body for text in texts)

    marks = []
    for index, text in enumerate(texts):
        matched_story = stories.get(text.key, text.story)
        marks.append(
            [("story", text.story), ("story", matched_story), ("id", text.key), ("body", twins.get(index, index))]
        )
    return link(marks)


def _is_machine(texts: Sequence[Text]) -> np.ndarray:
    return np.array([text.is_machine for text in texts], dtype=bool)


def _has_both_classes(
    texts: Sequence[Text], groups: np.ndarray, chosen: np.ndarray, least: int = FEWEST_STORIES
) -> bool:
    return min(stories_per_class(_is_machine(texts)[chosen], groups[chosen])) >= least
