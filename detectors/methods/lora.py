"""A causal model tuned with LoRA to name the author (Lei et al., 2024)."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from detectors.methods.interface import Training
from detectors.methods.transformer import Transformer, TuningOptions
from detectors.methods.zero_shot import ENGLISH_MODEL, MULTILINGUAL_MODEL
from whowrote.options import option


@dataclass(frozen=True)
class LoraOptions(TuningOptions):
    rank: int = option(4, least=1, most=512, label="LoRA rank", help="The size of LoRA's adapters.")
    preset: Literal["none", "pan-2024"] = option("none", help="A published study's settings.")


class Lora(Transformer):
    """It always learns every source, and the generators' probabilities are summed into p_machine."""

    options_class = LoraOptions
    summary = "A GPT-type model tuned with LoRA to name the author. Slow without a GPU."
    default_models = (ENGLISH_MODEL, MULTILINGUAL_MODEL)
    default_rate = 2e-4

    def classes(self, training: Training) -> np.ndarray:
        return training.sources

    def restrict(self, classifier: Any) -> None:
        classifier.train_only_adapters(self.options.rank)
