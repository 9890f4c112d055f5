"""Detector methods. A new one is a file here and a line in METHODS."""

from importlib import import_module
from typing import TYPE_CHECKING

from whowrote.errors import Refusal

if TYPE_CHECKING:
    from detectors.methods.interface import Method

METHODS = {
    "ensemble": "ensemble.Ensemble",
    "bow": "bow.BagOfWords",
    "tfidf": "tfidf.Tfidf",
    "stylometry": "stylometry.Stylometry",
    "transformer": "transformer.Transformer",
    "lora": "lora.Lora",
    "likelihood": "likelihood.Likelihood",
    "log-rank": "log_rank.LogRank",
    "gltr": "gltr.Gltr",
    "fast-detectgpt": "fast_detectgpt.FastDetectGpt",
    "binoculars": "binoculars.Binoculars",
    "ppmd": "ppmd.Ppmd",
    "unmasking": "unmasking.Unmasking",
    "pretrained": "pretrained.Pretrained",
    "llm-judge": "llm_judge.LlmJudge",
}
"""The first is the default."""


def method_class(name: str) -> "type[Method]":
    if name not in METHODS:
        raise Refusal(f"There is no detector “{name}”. There are: {', '.join(METHODS)}.")
    module, _, attribute = METHODS[name].partition(".")
    return getattr(import_module(f"{__name__}.{module}"), attribute)
