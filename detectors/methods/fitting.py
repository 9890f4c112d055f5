"""Fitting and calibration that the methods share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from detectors.methods.interface import Method, Prediction, Predictor, Training
from whowrote.errors import Refusal


def calibrate(
    scores: np.ndarray, is_machine: np.ndarray, strength: float = 10
) -> Callable[[np.ndarray], np.ndarray]:
    """Platt scaling with the classes weighted alike, from one score per text or from several."""
    model = make_pipeline(StandardScaler(), LogisticRegression(C=strength, class_weight="balanced"))
    model.fit(scores.reshape(len(scores), -1), is_machine)
    return lambda new: model.predict_proba(new.reshape(len(new), -1))[:, 1]


def margin(classifier: Any, features: np.ndarray) -> np.ndarray:
    if hasattr(classifier, "decision_function"):
        return classifier.decision_function(features)
    # Naive Bayes is sure of everything, and a few vast log-odds would set the calibration alone.
    return np.arcsinh(np.diff(classifier.predict_log_proba(features))[:, 0])


def out_of_fold(classifier: Any, training: Training, seed: int, tick: Callable[[], None]) -> np.ndarray:
    margins = np.empty(len(training.sources))
    for fitted_on, held_out in training.folds(seed):
        tick()
        fitted = clone(classifier).fit(training.features[fitted_on], training.is_machine[fitted_on])
        margins[held_out] = margin(fitted, training.features[held_out])
    return margins


def fit_classifiers(
    method: Method, classifiers: Sequence[Any], training: Training, author_classifier: Any
) -> Predictor:
    """Fit each classifier, and join them by logistic regression on their out-of-fold margins."""
    margins = [
        out_of_fold(each, training, method.options.seed, lambda: method.context.report(0, ""))
        for each in classifiers
    ]
    calibrated = calibrate(np.column_stack(margins), training.is_machine)
    fitted = [clone(each).fit(training.features, training.is_machine) for each in classifiers]
    author = fit_authors(method, author_classifier, training)
    return lambda features: Prediction(
        calibrated(np.column_stack([margin(each, features) for each in fitted])), author(features)
    )


def fit_authors(
    method: Method, classifier: Any, training: Training
) -> Callable[[np.ndarray], np.ndarray | None]:
    if not method.options.attribute:
        return lambda features: None
    # Attribution is judged by plain accuracy, so the sources keep their own frequencies.
    unweighted = {name: None for name in classifier.get_params() if name.endswith("class_weight")}
    return clone(classifier).set_params(**unweighted).fit(training.features, training.sources).predict


class Statistic(Method):
    """A method whose measurement is its score, so that fitting only calibrates it. NaN is an abstention."""

    stories_needed = 150

    def fit(self, training: Training) -> Predictor:
        if self.options.attribute:
            self.context.note("This method gives one score per text and cannot name the author.")
        known = ~np.isnan(training.features)
        if len(set(training.is_machine[known])) < 2:
            raise Refusal("The model gave too few usable verdicts to calibrate on. Try another one.")
        calibrated = calibrate(training.features[known], training.is_machine[known])
        return lambda scores: Prediction(
            np.where(np.isnan(scores), np.nan, calibrated(np.nan_to_num(scores)))
        )
