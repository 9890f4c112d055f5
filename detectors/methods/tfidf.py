"""TF-IDF into logistic regression (Almasi and Schiønning, 2023)."""

from sklearn.feature_extraction.text import TfidfVectorizer

from detectors.methods.bow import BagOfWords


class Tfidf(BagOfWords):
    """As `bow`, with each count weighted by the word's rarity among the training texts."""

    summary = "Words weighted by rarity into logistic regression. Takes seconds."
    vectorizer = TfidfVectorizer
