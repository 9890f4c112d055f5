"""Word counts into logistic regression (Almasi and Schiønning, 2023)."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal

from detectors.methods.fitting import fit_authors, fit_classifier
from detectors.methods.interface import Method, Options, Prediction, Predictor, Training
from whowrote.articles.text.sentences import tokens
from whowrote.options import option


@dataclass(frozen=True)
class WordOptions(Options):
    preset: Literal["none", "danish-paper"] = option("none", help="A published study's settings.")


class BagOfWords(Method):
    """Lower-cased words without punctuation; lbfgs, C = 10, 250 iterations, classes weighted alike.

    The paper's preset takes the regression's own probabilities and does not calibrate them.
    """

    options_class = WordOptions
    summary = "Word counts into logistic regression. Takes seconds."

    def vectorizer(self) -> Any:
        from sklearn.feature_extraction.text import CountVectorizer

        return CountVectorizer(analyzer=tokens)

    def fit(self, training: Training) -> Predictor:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline

        # The paper stops after 250 iterations, converged or not.
        warnings.filterwarnings("ignore", category=ConvergenceWarning)
        regression = LogisticRegression(C=10, max_iter=250, class_weight="balanced")
        classifier = make_pipeline(self.vectorizer(), regression)
        if self.options.preset == "none":
            return fit_classifier(self, classifier, training)

        author = fit_authors(self, classifier, training)
        classifier.fit(training.features, training.is_machine)
        return lambda texts: Prediction(classifier.predict_proba(texts)[:, 1], author(texts))
