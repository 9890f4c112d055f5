"""Scoring texts with a method, fitted only on other stories."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from detectors.alterations import ALTERATIONS
from detectors.folds import FOLDS, link, stories_per_class, story_folds
from detectors.methods.interface import Method, Predictor, Training
from whowrote.articles.text import overlap
from whowrote.articles.text.recipe import HUMAN, Text
from whowrote.articles.text.sentences import count_words, tokens
from whowrote.articles.text.versions import find_versions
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


class Scoring:
    """On the train and validation splits if they have both classes, else out-of-fold on the test."""

    def __init__(self, test: Sequence[Text], others: Sequence[Text], seed: int, stories_needed: int | None = None):
        self.test, self.seed = test, seed
        self.targets = [text for text in test if can_judge(text.body)]
        others = [text for text in others if can_judge(text.body)]
        if not self.targets:
            raise Refusal("The pool has no articles in its test split. Import some, or split it.")
        texts = [*self.targets, *others]
        self.target_groups, other_groups = np.split(_story_groups(texts), [len(self.targets)])
        apart = sorted(set(other_groups.tolist()) - set(self.target_groups.tolist()))
        self.crossing = int(np.isin(other_groups, self.target_groups).sum())
        chosen = np.isin(other_groups, apart)
        self.out_of_fold = not _has_both_classes(others, other_groups, chosen)
        if stories_needed and len(apart) > stories_needed:
            fewer = np.isin(other_groups, random.Random(seed).sample(apart, stories_needed))
            chosen = fewer if _has_both_classes(others, other_groups, fewer, least=stories_needed // 4) else chosen
        self.training = self.targets if self.out_of_fold else [others[i] for i in np.flatnonzero(chosen)]
        self.groups = self.target_groups if self.out_of_fold else other_groups[chosen]
        human, machine = stories_per_class(_is_machine(self.training), self.groups)
        if min(human, machine) < FEWEST_STORIES:
            raise Refusal(
                f"A detector needs at least {FEWEST_STORIES} human and {FEWEST_STORIES} machine stories to fit and "
                f"calibrate on. The pool has {human} and {machine}. Import or generate more."
            )

    def scores(self, method: Method, folder: Path) -> Iterator[Scored]:
        copies = {"": [text.body for text in self.targets]}
        for name, alter in ALTERATIONS.items() if method.options.robustness else ():
            altered = (alter(body, random.Random(f"{self.seed} {body}")) for body in copies[""])
            copies[name] = [new if can_judge(new) else old for new, old in zip(altered, copies[""], strict=True)]
        extra = [] if self.out_of_fold else [text.body for text in self.training]
        with method.context.stage(0, 2):
            measured = method.measure([body for bodies in copies.values() for body in bodies] + extra)
        *parts, rest = np.split(measured, np.arange(1, len(copies) + 1) * len(self.targets))
        features = dict(zip(copies, parts, strict=True))
        training = training_of(self.training, features[""] if self.out_of_fold else rest, self.groups, folder)
        fits = list(self._fits(training, method.options.robustness))
        for number, (unseen, fitted_on, scored) in enumerate(fits):
            own = folder if number == 0 and not self.out_of_fold else folder / "folds" / str(number)
            with method.context.stage(len(fits) + number, 2 * len(fits), f"Fit {number + 1} of {len(fits)}"):
                predictor = method.fit(replace(training.rows(fitted_on), folder=own))
            texts = [self.targets[i] for i in scored]
            for variant in [""] if unseen else features:
                yield from predict(predictor, texts, features[variant][scored], unseen or variant)
        yield from (Scored(text, "", None) for text in self.test if not can_judge(text.body))

    def _fits(self, training: Training, robustness: bool) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        whole = [(np.arange(len(self.training)), np.arange(len(self.targets)))]
        folds = list(story_folds(training.is_machine, self.groups, self.seed, FOLDS)) if self.out_of_fold else whole
        yield from (("", fitted_on, scored) for fitted_on, scored in folds)
        sources = np.array([text.source for text in self.targets])
        for generator in sorted(set(sources.tolist()) - {HUMAN}) if robustness else ():
            kept = training.sources != generator
            if _has_both_classes(self.training, self.groups, kept):
                for fitted_on, scored in folds:
                    if len(own := scored[np.isin(sources[scored], [HUMAN, generator])]):
                        yield UNSEEN + generator, fitted_on[kept[fitted_on]], own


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
    humans = [text for text in texts if not text.is_machine]
    with_human = {text.story for text in humans}
    unmatched = [text for text in texts if text.story not in with_human]
    stories = {match.machine.key: match.human.story for match in find_versions(unmatched, humans)}
    twins = overlap.duplicates(text.body for text in texts)
    marks = []
    for index, text in enumerate(texts):
        own = [("story", text.story), ("story", stories.get(text.key, text.story))]
        marks.append([*own, ("id", text.key), ("body", twins.get(index, index))])
    return link(marks)


def _is_machine(texts: Sequence[Text]) -> np.ndarray:
    return np.array([text.is_machine for text in texts], dtype=bool)


def _has_both_classes(
    texts: Sequence[Text], groups: np.ndarray, chosen: np.ndarray, least: int = FEWEST_STORIES
) -> bool:
    return min(stories_per_class(_is_machine(texts)[chosen], groups[chosen])) >= least
