"""The cached readings of language models, and the methods that are one formula over them."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np

from detectors.methods.fitting import Statistic
from detectors.methods.interface import Context, Options
from whowrote.options import ModelName, option
from whowrote.server.file_cache import ArrayCache

ENGLISH_MODEL = "HuggingFaceTB/SmolLM2-135M"
MULTILINGUAL_MODEL = "Qwen/Qwen2.5-0.5B"

Reading = dict[str, np.ndarray]


@dataclass(frozen=True)
class ModelOptions(Options):
    model: ModelName | None = option(
        None, main=True, help="On Hugging Face. Empty: a small one for the pool's language."
    )


@dataclass(frozen=True)
class PairOptions(ModelOptions):
    second_model: ModelName | None = option(
        None,
        help="The second of a pair, with the same vocabulary. Empty: the first one's name with -Instruct.",
    )


def model_names(options: ModelOptions, context: Context) -> list[str]:
    first = options.model or context.default_model(ENGLISH_MODEL, MULTILINGUAL_MODEL)
    if isinstance(options, PairOptions):
        return [first, options.second_model or f"{first}-Instruct"]
    return [first]


def readings(options: ModelOptions, context: Context, texts: Sequence[str]) -> list[list[Reading]]:
    """Each text's reading by the model, or by each of the pair. Only texts not yet cached are read."""
    context.report(0, "Loading the model")
    models = [context.locate(name) for name in model_names(options, context)]
    is_pair = len(models) == 2
    caches = [ArrayCache(context.cache, "reading", model.version) for model in models]
    if is_pair:
        # The cross-entropy belongs to the pair, so the second model's own reading is cached without it.
        caches.append(ArrayCache(context.cache, "cross", models[0].version, models[1].version))

    if missing := [text for text in dict.fromkeys(texts) if not all(text in cache for cache in caches)]:
        from whowrote.neural.reading import read

        for done, (index, parts) in enumerate(read(models, missing), 1):
            if is_pair:
                parts.append({"cross": parts[1].pop("cross")})
            for cache, part in zip(caches, parts, strict=True):
                cache[missing[index]] = part
            context.report(done / len(missing), f"{done:,} of {len(missing):,} texts read")

    if is_pair:
        first, second, cross = caches
        return [[first[text], second[text] | cross[text]] for text in texts]
    return [[caches[0][text]] for text in texts]


def encoder_states(name: str, context: Context, texts: Sequence[str]) -> np.ndarray:
    """The mean hidden states of a model that does not predict the next word."""
    from whowrote.neural.reading import read_states

    located = context.locate(name)
    cache = ArrayCache(context.cache, "states", located.version)
    if missing := [text for text in dict.fromkeys(texts) if text not in cache]:
        for done, (index, states) in enumerate(read_states(located, missing), 1):
            cache[missing[index]] = {"states": states}
            context.report(done / len(missing), f"{done:,} of {len(missing):,} texts read")
    return np.array([cache[text]["states"] for text in texts])


def token_pieces(name: str, context: Context, texts: Sequence[str]) -> list[list[str]]:
    """The text of each token of a reading. Several tokens can share a character, and then the later ones are empty."""
    tokenizer = context.locate(name).tokenizer()
    encoded = tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True, return_offsets_mapping=True)

    pieces = []
    for text, spans in zip(texts, encoded["offset_mapping"], strict=True):
        cuts = [0, *(end for _, end in spans)]
        pieces.append([text[start:end] for start, end in pairwise(cuts)])
    return pieces


class ZeroShot(Statistic):
    options_class: ClassVar[type[Options]] = ModelOptions
    needs_model = shareable = True

    def model_names(self) -> dict[str, str]:
        return dict(zip(("model", "second_model"), model_names(self.options, self.context), strict=False))

    def measure(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([self.statistic(*each) for each in readings(self.options, self.context, texts)], dtype=float)

    @staticmethod
    @abstractmethod
    def statistic(*readings: Reading) -> float:
        """Higher means machine."""
