"""Our own detector: what two language models make of a text, and its own characters and words, stacked."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from detectors.methods.fitting import by_source, fit_stack
from detectors.methods.interface import Method, Prediction, Predictor, Training
from detectors.methods.token_statistics import token_statistics
from detectors.methods.zero_shot import MULTILINGUAL_MODEL, ModelOptions, encoder_states, readings, token_pieces
from whowrote.options import ModelName, option

ENGLISH_READER = "HuggingFaceTB/SmolLM2-360M"
ENGLISH_COMPANION = "openai-community/gpt2"
MULTILINGUAL_COMPANION = "FacebookAI/xlm-roberta-base"
DEPTHS = 4
"""Of a reading's six. The last two are about the next word, not about the writer."""
LANDMARKS = 1000
TEXT, STATISTICS, STATES = range(3)

# A generator with a single training text still has a mean, which is all that is taken from it.
warnings.filterwarnings("ignore", "Only one sample available")


@dataclass(frozen=True)
class EnsembleOptions(ModelOptions):
    companion_model: ModelName | None = option(
        None, help="The ensemble's second reader, GPT-type or an encoder. Empty: one for the pool's language."
    )


def _matrix(rows: np.ndarray, column: int) -> np.ndarray:
    return np.array(rows[:, column].tolist())


class Probe(BaseEstimator):
    """Ridge regression on the hidden states, the statistics, and an RBF kernel over the statistics."""

    SHARPNESS = 10
    """Brings ridge scores to about the scale of log-odds, where the sources are summed."""

    def fit(self, rows: np.ndarray, sources: np.ndarray) -> "Probe":
        self.scalers_ = [StandardScaler().fit(_matrix(rows, column)) for column in (STATISTICS, STATES)]
        self.kernel_ = Nystroem(gamma=0.3, n_components=min(len(rows), LANDMARKS), random_state=0).fit(
            self._scaled(rows)[0]
        )
        self.ridge_ = RidgeClassifier().fit(self._features(rows), sources)
        self.classes_ = self.ridge_.classes_
        return self

    def decision_function(self, rows: np.ndarray) -> np.ndarray:
        return self.SHARPNESS * self.ridge_.decision_function(self._features(rows))

    def _scaled(self, rows: np.ndarray) -> list[np.ndarray]:
        """Each block has length one on average, so that it does not outweigh the others by its size."""
        blocks = (
            scaler.transform(_matrix(rows, c)) for scaler, c in zip(self.scalers_, (STATISTICS, STATES), strict=True)
        )
        return [block / np.sqrt(block.shape[1]) for block in blocks]

    def _features(self, rows: np.ndarray) -> np.ndarray:
        statistics, states = self._scaled(rows)
        return np.hstack([states, statistics / np.sqrt(2), self.kernel_.transform(statistics)])


class OnColumn(BaseEstimator):
    def __init__(self, column: int, classifier: Any, sharpness: float = 1) -> None:
        self.column, self.classifier, self.sharpness = column, classifier, sharpness

    def fit(self, rows: np.ndarray, sources: np.ndarray) -> "OnColumn":
        self.classes_ = self.classifier.fit(self._own(rows), sources).classes_
        return self

    def decision_function(self, rows: np.ndarray) -> np.ndarray:
        return self.sharpness * self.classifier.decision_function(self._own(rows))

    def _own(self, rows: np.ndarray) -> np.ndarray:
        return rows[:, TEXT] if self.column == TEXT else _matrix(rows, self.column)


def _ngrams(**kind: Any) -> OnColumn:
    vectorizer = TfidfVectorizer(lowercase=False, sublinear_tf=True, max_features=100_000, dtype=np.float32, **kind)
    return OnColumn(
        TEXT,
        make_pipeline(vectorizer, RidgeClassifier(0.3, solver="cholesky", fit_intercept=False)),
        Probe.SHARPNESS / 2,
    )


class Ensemble(Method):
    """Four parts each learn every source. Logistic regression joins their out-of-fold odds against human.

    The parts are the probe, discriminant analysis on the token statistics, character 2- to 4-grams, and
    word 1- and 2-grams. An author is named by the sum of their scores.
    """

    options_class = EnsembleOptions
    summary = (
        "Our most accurate: two small language models, and character and word patterns. About a second per article."
    )
    needs_model = shareable = True
    stories_needed = 1500
    AUTHOR_WEIGHTS = (0.4, 0.3, 0.3, 0.15)

    def model_names(self) -> dict[str, str]:
        companion = ENGLISH_COMPANION if self.context.english else MULTILINGUAL_COMPANION
        return {
            "model": self.options.model or self.context.default_model(ENGLISH_READER, MULTILINGUAL_MODEL),
            "companion_model": self.options.companion_model or companion,
        }

    def measure(self, texts: Sequence[str]) -> np.ndarray:
        context = self.context
        statistics, states = [], []
        for number, name in enumerate(self.model_names().values()):
            with context.stage(number, 2):
                if number and not context.locate(name).is_causal():
                    states.append(encoder_states(name, context, texts))
                    continue
                own = [reading for (reading,) in readings(ModelOptions(model=ModelName(name)), context, texts)]
            pieces = token_pieces(name, context, texts)
            statistics.append(np.array([token_statistics(*each) for each in zip(own, pieces, strict=True)]))
            states.append(np.array([reading["states"] for reading in own]))
        # Where two models disagree about a text is as telling as what either makes of it.
        joined = np.hstack([*statistics, *(statistics[0] - other for other in statistics[1:])])
        hidden = np.hstack([each[:, :DEPTHS].reshape(len(texts), -1) for each in states])
        rows = np.empty((len(texts), 3), dtype=object)
        for index, row in enumerate(zip(texts, joined, hidden, strict=True)):
            rows[index, TEXT], rows[index, STATISTICS], rows[index, STATES] = row
        return rows

    def fit(self, training: Training) -> Predictor:
        discriminant = make_pipeline(StandardScaler(), LinearDiscriminantAnalysis("lsqr", shrinkage=0.1))
        parts = [
            Probe(),
            OnColumn(STATISTICS, discriminant),
            _ngrams(analyzer="char", ngram_range=(2, 4)),
            _ngrams(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2)),
        ]
        fitted, chances = fit_stack(self, parts, training, training.sources, strength=1)

        def predict(rows: np.ndarray) -> Prediction:
            if not self.options.attribute:
                return Prediction(chances(rows))
            votes = sum(
                weight * by_source(part, rows) for weight, part in zip(self.AUTHOR_WEIGHTS, fitted, strict=True)
            )
            return Prediction(chances(rows), fitted[0].classes_[np.argmax(votes, axis=1)])

        return predict
