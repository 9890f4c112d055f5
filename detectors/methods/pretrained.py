"""A published classifier, used as it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy

from detectors.methods.fitting import Statistic
from detectors.methods.zero_shot import ModelOptions
from whowrote.errors import Refusal
from whowrote.options import option
from whowrote.server.file_cache import ArrayCache

if TYPE_CHECKING:
    from whowrote.neural.loading import Located

CHUNK = 64


@dataclass(frozen=True)
class PretrainedOptions(ModelOptions):
    machine_label: str = option("", help="For a published classifier: which of its labels means machine.")

    def __post_init__(self) -> None:
        if not self.model:
            raise Refusal(
                "pretrained needs a model and its machine label, such as "
                "openai-community/roberta-base-openai-detector and Fake."
            )


class Pretrained(Statistic):
    """The log-odds of the stated machine label, calibrated on the pool."""

    options_class = PretrainedOptions
    needs_model = shareable = True
    summary = "Any published classifier. Name the model and its machine label under More settings."

    def model_names(self) -> dict[str, str]:
        return {"model": self.options.model}

    def measure(self, texts: Sequence[str]) -> np.ndarray:
        located = self.context.locate(self.options.model)
        machine = self._machine_column(located)
        self.context.note("What this model was trained on is not known here, and may include these articles.")

        logits = self._logits(located, texts)
        if logits.shape[1] == 1:
            return logits[:, machine]
        return logits[:, machine] - scipy.special.logsumexp(np.delete(logits, machine, 1), axis=1)

    def _machine_column(self, located: "Located") -> int:
        import transformers

        config = located.load(transformers.AutoConfig)
        if not any("SequenceClassification" in name for name in config.architectures or []):
            raise Refusal(f"{located.name} is not a text classifier. The transformer detector can tune it into one.")

        labels = [str(config.id2label[index]) for index in range(config.num_labels)]
        for column, label in enumerate(labels):
            if label.casefold() == self.options.machine_label.casefold():
                return column
        raise Refusal(f"State the machine label of {located.name}. Its labels are: {', '.join(labels)}.")

    def _logits(self, located: "Located", texts: Sequence[str]) -> np.ndarray:
        from whowrote.neural.classifying import Classifier

        cache = ArrayCache(self.context.cache, "logits", located.version)
        if missing := sorted({text for text in texts if text not in cache}, key=len):
            classifier = Classifier(located)
            for start in range(0, len(missing), CHUNK):
                self.context.report(start / len(missing), f"{start:,} of {len(missing):,} texts read")
                chunk = missing[start : start + CHUNK]
                for text, row in zip(chunk, classifier.logits(chunk, lambda share: None), strict=True):
                    cache[text] = {"logits": row}
        return np.array([cache[text]["logits"] for text in texts])
