"""Fitting and calibration that the methods share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import scipy

from detectors.folds import FOLDS
from detectors.methods.interface import Context, Method, Prediction, Predictor, Training
from whowrote.articles.text.recipe import HUMAN
from whowrote.errors import Refusal


def calibrate(
    context: Context, scores: np.ndarray, is_machine: np.ndarray, strength: float = 10
) -> Callable[[np.ndarray], np.ndarray]:
    """Platt scaling with the classes weighted alike, from one score per text or from several.

    A score that is no higher for machine texts is not used: the regression would turn it round, and so make a good
    detector of one that fails. With no score left, every text is an abstention.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    columns = scores.reshape(len(scores), -1)
    right_way = is_higher_for_machines(columns, is_machine)
    if not right_way.any():
        context.note("Where a fit pointed the wrong way on its own training stories, it abstained.")
        return lambda new: np.full(len(new), np.nan)

    model = make_pipeline(StandardScaler(), LogisticRegression(C=strength, class_weight="balanced"))
    model.fit(columns[:, right_way], is_machine)
    return lambda new: model.predict_proba(new.reshape(len(new), -1)[:, right_way])[:, 1]


def is_higher_for_machines(columns: np.ndarray, is_machine: np.ndarray) -> np.ndarray:
    return columns[is_machine].mean(0) > columns[~is_machine].mean(0)


def by_source(classifier: Any, features: np.ndarray) -> np.ndarray:
    """A column of scores per class, on the scale of log-odds."""
    if not hasattr(classifier, "decision_function"):
        # Naive Bayes is sure of everything, and a few vast log-odds would set the calibration alone.
        return np.arcsinh(classifier.predict_log_proba(features))
    scores = classifier.decision_function(features)
    return scores if scores.ndim == 2 else np.column_stack([-scores, scores]) / 2


def against_human(scores: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The log-odds of all other classes together."""
    human = classes == HUMAN
    return scipy.special.logsumexp(scores[:, ~human], axis=1) - scores[:, human][:, 0]


def fit_stack(
    method: Method, classifiers: Sequence[Any], training: Training, labels: np.ndarray, strength: float = 10
) -> tuple[list[Any], Callable[[np.ndarray], np.ndarray]]:
    """The fitted classifiers, and p_machine from logistic regression on their out-of-fold odds."""
    from sklearn.base import clone

    def fit_all(rows: np.ndarray) -> list[Any]:
        return [clone(each).fit(training.features[rows], labels[rows]) for each in classifiers]

    def odds(fitted: list[Any], features: np.ndarray) -> np.ndarray:
        return np.column_stack([against_human(by_source(each, features), each.classes_) for each in fitted])

    out_of_fold = np.empty((len(labels), len(classifiers)))
    for number, (fitted_on, held_out) in enumerate(training.folds(method.options.seed)):
        method.context.report(number / (FOLDS + 1), "")
        out_of_fold[held_out] = odds(fit_all(fitted_on), training.features[held_out])

    calibrated = calibrate(method.context, out_of_fold, training.is_machine, strength)
    fitted = fit_all(np.arange(len(labels)))
    return fitted, lambda features: calibrated(odds(fitted, features))


def fit_classifier(method: Method, classifier: Any, training: Training) -> Predictor:
    _, chances = fit_stack(method, [classifier], training, training.classes)
    author = fit_authors(method, classifier, training)
    return lambda features: Prediction(chances(features), author(features))


def fit_authors(method: Method, classifier: Any, training: Training) -> Callable[[np.ndarray], np.ndarray | None]:
    from sklearn.base import clone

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
        calibrated = calibrate(self.context, training.features[known], training.is_machine[known])
        return lambda scores: Prediction(np.where(np.isnan(scores), np.nan, calibrated(np.nan_to_num(scores))))
