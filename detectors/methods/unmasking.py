"""Unmasking for short texts (Bevendorff et al., 2019), a baseline of PAN 2024."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from detectors.methods.fitting import fit_classifier
from detectors.methods.interface import Method, Predictor, Training
from whowrote.articles.text.sentences import tokens

VOCABULARY = 250
CHUNKS = 30
CHUNK_WORDS = 25
ROUNDS = 8
REMOVED = 4
"""Words that each half loses in a round."""


def curve(text: str, seed: int) -> list[float]:
    """How well an SVM tells chunks of the first half from chunks of the second, as it loses its best words."""
    from sklearn.svm import LinearSVC

    words = tokens(text)
    common = [word for word, _ in Counter(words).most_common(VOCABULARY)]
    halves = [Counter(half) for half in (words[: len(words) // 2], words[len(words) // 2 :])]
    counts = np.array([[half[word] for word in common] for half in halves]) + 1e-9

    chance = np.random.default_rng(seed)
    labels = np.repeat([0, 1], CHUNKS)
    shares = (counts / counts.sum(1, keepdims=True))[labels]
    fitted_on = chance.multinomial(CHUNK_WORDS, shares).astype(float)
    checked_on = chance.multinomial(CHUNK_WORDS, shares).astype(float)

    accuracies = []
    for _ in range(ROUNDS):
        svm = LinearSVC(random_state=0).fit(fitted_on, labels)
        accuracies.append(float(np.mean((checked_on @ svm.coef_[0] + svm.intercept_[0] > 0) == labels)))
        order = np.argsort(svm.coef_[0])
        fitted_on[:, order[:REMOVED]] = fitted_on[:, order[-REMOVED:]] = 0
    return accuracies


class Unmasking(Method):
    """Chunks are drawn from each half with replacement, and the curve goes into logistic regression."""

    summary = "How fast a text's halves become alike as their most telling words are removed."

    def measure(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([curve(text, self.options.seed) for text in self.context.counted(texts)])

    def fit(self, training: Training) -> Predictor:
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        classifier = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
        return fit_classifier(self, classifier, training)
