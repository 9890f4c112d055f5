"""TF-IDF into logistic regression (Almasi and Schiønning, 2023)."""

from typing import Any

from detectors.methods.bow import BagOfWords
from whowrote.articles.text.sentences import tokens


class Tfidf(BagOfWords):
    """As `bow`, with each count weighted by the word's rarity among the training texts."""

    summary = "Words weighted by rarity into logistic regression. Takes seconds."

    def vectorizer(self) -> Any:
        from sklearn.feature_extraction.text import TfidfVectorizer

        return TfidfVectorizer(analyzer=tokens)
