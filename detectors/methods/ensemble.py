"""Our own detector: what two language models make of a text, and its own characters and words, stacked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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


@dataclass(frozen=True)
class EnsembleOptions(ModelOptions):
    companion_model: ModelName | None = option(
        None, help="The ensemble's second reader, GPT-type or an encoder. Empty: one for the pool's language."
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
        from detectors.methods.ensemble_parts import make_rows

        context = self.context
        statistics, states = [], []
        for number, (role, name) in enumerate(self.model_names().items()):
            with context.stage(number, 2):
                if role == "companion_model" and not context.locate(name).is_causal():
                    states.append(encoder_states(name, context, texts))
                    continue
                read = [reading for (reading,) in readings(ModelOptions(model=ModelName(name)), context, texts)]
            pieces = token_pieces(name, context, texts)
            statistics.append(np.array([token_statistics(*each) for each in zip(read, pieces, strict=True)]))
            states.append(np.array([reading["states"] for reading in read]))

        # Where two models disagree about a text is as telling as what either makes of it.
        differences = [statistics[0] - other for other in statistics[1:]]
        hidden = [each[:, :DEPTHS].reshape(len(texts), -1) for each in states]
        return make_rows(texts, np.hstack(statistics + differences), np.hstack(hidden))

    def fit(self, training: Training) -> Predictor:
        from detectors.methods.ensemble_parts import make_parts

        fitted, chances = fit_stack(self, make_parts(), training, training.sources, strength=1)

        def predict(rows: np.ndarray) -> Prediction:
            if not self.options.attribute:
                return Prediction(chances(rows))
            votes = sum(
                weight * by_source(part, rows) for weight, part in zip(self.AUTHOR_WEIGHTS, fitted, strict=True)
            )
            return Prediction(chances(rows), fitted[0].classes_[np.argmax(votes, axis=1)])

        return predict
