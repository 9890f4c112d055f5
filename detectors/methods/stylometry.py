"""Readable features into Gaussian naive Bayes (Perez Alfaro, 2023)."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations, pairwise
from statistics import fmean

import numpy as np

from detectors.methods.fitting import fit_classifier
from detectors.methods.interface import Method, Predictor, Training
from whowrote.articles.text.sentences import sentences, tokens

BIGRAMS = 20
MOST_SENTENCES = 200


def bigrams(text: str) -> list[str]:
    return [" ".join(pair) for pair in pairwise(["", *tokens(text)])]


def sentence_similarity(parts: Sequence[str]) -> float:
    """The mean cosine between the word counts of two sentences; in a long text, of evenly spaced ones."""
    step = 1 + len(parts) // MOST_SENTENCES
    bags = [bag for part in parts[::step] if (bag := Counter(tokens(part)))]
    sized = [(bag, math.hypot(*bag.values())) for bag in bags]

    cosines = []
    for (first, first_size), (second, second_size) in combinations(sized, 2):
        product = sum(first[word] * second[word] for word in first.keys() & second.keys())
        cosines.append(product / (first_size * second_size))
    return fmean(cosines) if cosines else 0.0


class Stylometry(Method):
    """Grammar errors, similarity between sentences, polarity, and counts of the commonest bigrams."""

    summary = "Grammar errors, sentence similarity, polarity and common word pairs."

    def measure(self, texts: Sequence[str]) -> np.ndarray:
        import harper
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

        features: list[Callable[[str, list[str]], float]] = [lambda text, parts: sentence_similarity(parts)]
        if self.context.english:
            linter = harper.Linter()
            sentiment = SentimentIntensityAnalyzer()
            features.append(lambda text, parts: len(linter.lint(text)))
            features.append(lambda text, parts: fmean(sentiment.polarity_scores(part)["compound"] for part in parts))
        else:
            self.context.note("Grammar errors and polarity are left out, since their tools know English only.")

        rows = []
        for text in self.context.counted(texts):
            parts = [part for part in sentences(text, self.context.language) if part.strip()]
            rows.append([text, *(feature(text, parts) for feature in features)])
        return np.array(rows, dtype=object)

    def fit(self, training: Training) -> Predictor:
        from sklearn.compose import make_column_transformer
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.naive_bayes import GaussianNB
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        counts = CountVectorizer(analyzer=bigrams, max_features=BIGRAMS)
        columns = make_column_transformer((counts, 0), remainder=StandardScaler(), sparse_threshold=0)
        # A bigram that one class never uses would otherwise have no variance there, and decide alone.
        classifier = make_pipeline(columns, GaussianNB(var_smoothing=0.01))
        return fit_classifier(self, classifier, training)
