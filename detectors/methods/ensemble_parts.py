"""The classifiers that the ensemble stacks. A row holds a text, its token statistics and its hidden states."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

TEXT, STATISTICS, STATES = range(3)
LANDMARKS = 1000
SHARPNESS = 10
"""Brings ridge scores to about the scale of log-odds, where the sources are summed."""

# A generator with a single training text still has a mean, which is all that is taken from it.
warnings.filterwarnings("ignore", "Only one sample available")


def make_rows(texts: Sequence[str], statistics: np.ndarray, states: np.ndarray) -> np.ndarray:
    rows = np.empty((len(texts), 3), dtype=object)
    for index, text in enumerate(texts):
        rows[index, TEXT] = text
        rows[index, STATISTICS] = statistics[index]
        rows[index, STATES] = states[index]
    return rows


def make_parts() -> list[BaseEstimator]:
    discriminant = make_pipeline(StandardScaler(), LinearDiscriminantAnalysis("lsqr", shrinkage=0.1))
    return [
        Probe(),
        OnColumn(STATISTICS, discriminant),
        _ngrams(analyzer="char", ngram_range=(2, 4)),
        _ngrams(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2)),
    ]


class Probe(BaseEstimator):
    """Ridge regression on the hidden states, the statistics, and an RBF kernel over the statistics."""

    def fit(self, rows: np.ndarray, sources: np.ndarray) -> "Probe":
        self.scalers_ = {column: StandardScaler().fit(_column(rows, column)) for column in (STATISTICS, STATES)}
        kernel = Nystroem(gamma=0.3, n_components=min(len(rows), LANDMARKS), random_state=0)
        self.kernel_ = kernel.fit(self._scaled(rows, STATISTICS))
        self.ridge_ = RidgeClassifier().fit(self._features(rows), sources)
        self.classes_ = self.ridge_.classes_
        return self

    def decision_function(self, rows: np.ndarray) -> np.ndarray:
        return SHARPNESS * self.ridge_.decision_function(self._features(rows))

    def _scaled(self, rows: np.ndarray, column: int) -> np.ndarray:
        """Each block has length one on average, so that it does not outweigh the others by its size."""
        block = self.scalers_[column].transform(_column(rows, column))
        return block / np.sqrt(block.shape[1])

    def _features(self, rows: np.ndarray) -> np.ndarray:
        statistics = self._scaled(rows, STATISTICS)
        return np.hstack([self._scaled(rows, STATES), statistics / np.sqrt(2), self.kernel_.transform(statistics)])


class OnColumn(BaseEstimator):
    def __init__(self, column: int, classifier: Any, sharpness: float = 1) -> None:
        self.column = column
        self.classifier = classifier
        self.sharpness = sharpness

    def fit(self, rows: np.ndarray, sources: np.ndarray) -> "OnColumn":
        self.classes_ = self.classifier.fit(_column(rows, self.column), sources).classes_
        return self

    def decision_function(self, rows: np.ndarray) -> np.ndarray:
        return self.sharpness * self.classifier.decision_function(_column(rows, self.column))


def _ngrams(**kind: Any) -> OnColumn:
    vectorizer = TfidfVectorizer(lowercase=False, sublinear_tf=True, max_features=100_000, dtype=np.float32, **kind)
    ridge = RidgeClassifier(0.3, solver="cholesky", fit_intercept=False)
    return OnColumn(TEXT, make_pipeline(vectorizer, ridge), SHARPNESS / 2)


def _column(rows: np.ndarray, column: int) -> np.ndarray:
    if column == TEXT:
        return rows[:, TEXT]
    return np.array(rows[:, column].tolist())
