"""The detectors' accuracy and speed. All of it takes over an hour on two cores."""

import argparse
import json
import time
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.setting import DATA, table, timed

# isort: split
import numpy as np
import torch
from django.conf import settings
from sklearn.metrics import roc_auc_score

from detectors.methods.zero_shot import ENGLISH_MODEL
from detectors.runs import make_method
from tests.detectors.reference import ZERO_SHOT, naive_statistic
from tests.making import command
from whowrote.articles.models import Article
from whowrote.neural.loading import inference_dtype, locate

# The ensemble comes first, so that its time includes every pass of a model that it needs.
ENGLISH = {
    "ensemble": ["--attribute"],
    "transformer": ["--preset", "danish-paper"],
    "binoculars": [],
    "fast-detectgpt": [],
    "likelihood": [],
    "log-rank": [],
    "gltr": [],
    "bow": [],
    "tfidf": ["--attribute"],
    "stylometry": [],
    "ppmd": [],
    "unmasking": [],
    "pretrained": ["--model", "openai-community/roberta-base-openai-detector", "--machine-label", "Fake"],
}
DANISH = {"ensemble": [], "tfidf": [], "fast-detectgpt": []}
SPEED_TEXTS, ROUNDS = 90, 2


def accuracy(pool, methods, only):
    for name, options in methods.items():
        if not only or name in only:
            seconds, _ = timed(lambda: command("detect", pool, name, *options), time.process_time)  # noqa: B023
            results = json.loads(command("results", "--pool", pool, "--json"))
            (row,) = [row for row in results["judges"] if row["name"] == name]
            authors = [f"{each['accuracy']:.3f}" for each in results["attribution"] if each["name"] == name]
            figures = (f"{row[key]:.3f}" for key in ("auroc", "balanced_accuracy", "tpr_at_1", "tpr_at_5"))
            yield f"`{name}`", *figures, *(authors or [""]), f"{seconds:,.0f}"


def uncached(names, texts):
    settings.CACHE = settings.DATA / f"cold-{time.time_ns()}"
    return [make_method(name, {}, "en", lambda *progress: None).measure(texts) for name in names]


def speed():
    """Against a plain float32 transformers loop that scores one text and one method at a time."""
    articles = Article.objects.filter(pool__name="english", split="validation").order_by("key")
    chosen = [
        *articles.filter(source="human")[: SPEED_TEXTS // 2],
        *articles.exclude(source="human")[: SPEED_TEXTS // 2],
    ]
    texts, truth = [article.body for article in chosen], [article.source != "human" for article in chosen]
    parts = [part.tolist() for part in np.array_split(np.array(texts, dtype=object), ROUNDS)]
    located = [locate(name, settings.MODELS) for name in (ENGLISH_MODEL, f"{ENGLISH_MODEL}-Instruct")]

    def plain(names, texts):
        models = [each.causal_model().to(torch.float32) for each in located[: 1 + ("binoculars" in names)]]
        tokenizer = located[0].tokenizer()
        return [[naive_statistic(name, models, tokenizer, text) for text in texts] for name in names]

    for label, names in (("all five", ZERO_SHOT), ("`fast-detectgpt` alone", ["fast-detectgpt"])):
        rounds = [[timed(partial(way, names, part)) for way in (plain, uncached)] for part in parts]
        slow, fast = (sum(seconds for seconds, _ in side) for side in zip(*rounds, strict=True))
        before, after = (np.hstack([scores for _, scores in side]) for side in zip(*rounds, strict=True))
        drift = max(abs(roc_auc_score(truth, a) - roc_auc_score(truth, b)) for a, b in zip(before, after, strict=True))
        yield label, f"{slow:.1f}", f"{fast:.1f}", f"{slow / fast:.1f}", f"{drift:.4f}"


def precision():
    """The tests hold our float32 to the plain loop, which would take half an hour on the whole test split."""
    articles = Article.objects.filter(pool__name="english", split="test").order_by("key")
    texts, truth = [article.body for article in articles], [article.source != "human" for article in articles]
    # The pair comes first, since its pass serves the other four.
    names, columns = sorted(ZERO_SHOT, key=lambda name: name != "binoculars"), []
    for dtype in (torch.float32, inference_dtype()):
        with mock.patch("whowrote.neural.loading.inference_dtype", return_value=dtype):
            columns.append([roc_auc_score(truth, scores) for scores in uncached(names, texts)])
    for name, exact, fast in zip(names, *columns, strict=True):
        yield f"`{name}`", f"{exact:.4f}", f"{fast:.4f}", f"{abs(exact - fast):.4f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="english, danish, speed or precision. Default: all.")
    parser.add_argument("--only", action="append", help="A method. Default: all.")
    parser.add_argument("--cache", type=Path, help="Keep the models' passes here. Times then leave out what is cached.")
    given = parser.parse_args()
    settings.CACHE, parts = given.cache or settings.CACHE, given.parts or ["english", "danish", "speed", "precision"]
    command("import_articles", "english", DATA / "english-news/articles.csv", "--kind", "news")
    command("import_articles", "danish", DATA / "danish-news/articles.csv", "--language", "da", "--kind", "news")
    header = ["method", "AUROC", "balanced accuracy", "caught at 1%", "caught at 5%", "attribution", "CPU seconds"]
    if "english" in parts:
        table("English news, test split", header, accuracy("english", ENGLISH, given.only))
    if "danish" in parts:
        table("The 96 Danish articles, out-of-fold", header, accuracy("danish", DANISH, given.only))
    if "speed" in parts:
        title = f"Zero-shot methods on validation texts, in {inference_dtype()}"
        table(title, ["methods", "plain loop, s", "whowrote, s", "ratio", "largest AUROC difference"], speed())
    if "precision" in parts:
        table("AUROC on the test split", ["method", "float32", str(inference_dtype()), "difference"], precision())
