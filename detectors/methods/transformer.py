"""A Hugging Face encoder or GPT-type model, fine-tuned as a classifier."""

import json
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import scipy

from detectors.folds import Fold
from detectors.methods.fitting import against_human, calibrate
from detectors.methods.interface import Method, Prediction, Predictor, Training
from detectors.methods.zero_shot import ModelOptions
from whowrote.neural.curves import Curve
from whowrote.options import option
from whowrote.server.file_cache import ArrayCache

PRESETS: dict[str, dict[str, Any]] = {
    "danish-paper": {"learning_rate": 2e-5, "batch_size": 24, "epochs": 5, "patience": 3, "keep": "accuracy"},
    "ruatd": {"learning_rate": 2e-5, "batch_size": 1, "epochs": 4, "patience": 4, "attribute": True},
    "pan-2024": {"learning_rate": 1e-4, "batch_size": 8, "rank": 4},
}


@dataclass(frozen=True)
class TuningOptions(ModelOptions):
    presets: ClassVar = PRESETS

    epochs: int = option(4, least=1, most=100, help="At most.")
    batch_size: int = option(8, least=1, most=1024, help="Texts per training step.")
    learning_rate: float | None = option(None, least=0, most=1, help="Empty: 0.00003, or 0.0002 with LoRA.")
    patience: int = option(2, least=1, help="Stop after this many epochs without improvement.")
    keep: Literal["loss", "accuracy"] = option(
        "loss", label="Best epoch by", help="Measured on the validation stories."
    )


@dataclass(frozen=True)
class TransformerOptions(TuningOptions):
    last_layers: int | None = option(None, least=1, help="Train only this many of the last layers. Empty: all.")
    preset: Literal["none", "danish-paper", "ruatd"] = option("none", help="A published study's settings.")


class Transformer(Method):
    """AdamW with linear warm-up and decay, weight decay 0.01, and the two classes weighted alike.

    It is checked and calibrated on the validation split, or else on a quarter of the training stories.
    """

    options_class: ClassVar[Any] = TransformerOptions
    summary = "A language model fine-tuned on your articles. Slow without a GPU."
    needs_model = True
    default_models = ("distilbert/distilbert-base-uncased", "distilbert/distilbert-base-multilingual-cased")
    default_rate = 3e-5

    def model_names(self) -> dict[str, str]:
        return {"model": self.options.model or self.context.default_model(*self.default_models)}

    def classes(self, training: Training) -> np.ndarray:
        return training.sources if self.options.attribute else training.classes

    def restrict(self, classifier: Any) -> None:
        if self.options.last_layers:
            classifier.train_only_last(self.options.last_layers)

    def fit(self, training: Training) -> Predictor:
        from whowrote.neural.classifying import Classifier

        names, labels = np.unique(self.classes(training), return_inverse=True)
        located = self.context.locate(self.model_names()["model"])
        classifier = Classifier(located, len(names), self.options.seed)
        self.restrict(classifier)
        fitted_on, checked_on = self._hold_out(training)

        saved = ArrayCache(training.folder, located.name, located.revision)
        if "weights" in saved:
            classifier.load_weights(saved["weights"])
        else:
            curve = self._train(classifier, training, labels, fitted_on, checked_on)
            checked = against_human(self._logits(classifier, training.features[checked_on]), names)
            saved["checks"] = {"margins": checked, "curve": np.array(json.dumps(curve))}
            saved["weights"] = classifier.trained_weights()

        self.context.curves.append(json.loads(str(saved["checks"]["curve"])))
        calibrated = calibrate(self.context, saved["checks"]["margins"], training.is_machine[checked_on])

        def predict(texts: np.ndarray) -> Prediction:
            logits = self._logits(classifier, texts)
            authors = names[logits.argmax(1)] if self.options.attribute else None
            return Prediction(calibrated(against_human(logits, names)), authors)

        return predict

    def _logits(self, classifier: Any, texts: np.ndarray) -> np.ndarray:
        return classifier.logits(texts.tolist(), lambda share: self.context.report(0, ""))

    def _hold_out(self, training: Training) -> Fold:
        def has_both_classes(rows: np.ndarray) -> bool:
            return len(set(training.is_machine[rows])) == 2

        # A story with a text in the validation split is validation as a whole.
        held = np.isin(training.stories, training.stories[training.validation])
        if has_both_classes(held) and has_both_classes(~held):
            return np.flatnonzero(~held), np.flatnonzero(held)

        folds = training.folds(self.options.seed, 4)
        return next((fitted_on, checked_on) for fitted_on, checked_on in folds if has_both_classes(checked_on))

    def _weights(self, is_machine: np.ndarray) -> np.ndarray:
        if self.options.attribute:
            # Naming authors is judged by plain accuracy, and the calibration evens the odds afterwards.
            return np.ones(len(is_machine))
        machine_share = is_machine.mean()
        return 0.5 / np.where(is_machine, machine_share, 1 - machine_share)

    def _train(
        self,
        classifier: Any,
        training: Training,
        labels: np.ndarray,
        fitted_on: np.ndarray,
        checked_on: np.ndarray,
    ) -> Curve:
        from whowrote.neural.training import Schedule, train

        options = self.options
        weights = self._weights(training.is_machine)
        examples = []
        for index, ids in classifier.windows(training.features[fitted_on].tolist()):
            row = fitted_on[index]
            examples.append((ids, int(labels[row]), float(weights[row])))

        def evaluate() -> float:
            logits = self._logits(classifier, training.features[checked_on])
            truth = labels[checked_on]
            if options.keep == "accuracy":
                losses = logits.argmax(1) != truth
            else:
                losses = -scipy.special.log_softmax(logits, 1)[np.arange(len(truth)), truth]
            return float(np.average(losses, weights=weights[checked_on]))

        schedule = Schedule(
            options.epochs,
            options.batch_size,
            options.learning_rate or self.default_rate,
            patience=options.patience,
            seed=options.seed,
        )
        return train(
            classifier.model,
            examples,
            classifier.loss,
            evaluate,
            schedule,
            lambda share, curve: self.context.report(share, f"Epoch {len(curve)} of {options.epochs}"),
        )
