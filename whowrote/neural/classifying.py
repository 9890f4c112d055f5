"""Sequence classifiers: their logits on texts of any length, and fine-tuning them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
import transformers

from whowrote.errors import Refusal
from whowrote.neural.batching import by_length, framed_windows, padded
from whowrote.neural.loading import Located, device
from whowrote.neural.training import with_lora

BATCH_TOKENS = 4096


class Classifier:
    def __init__(self, located: Located, new_labels: int | None = None, seed: int = 0) -> None:
        """With `new_labels`, the model gets a fresh head for that many classes."""
        torch.manual_seed(seed)
        head = {"num_labels": new_labels, "ignore_mismatched_sizes": True} if new_labels else {}
        self.tokenizer = located.tokenizer()
        model = located.load(transformers.AutoModelForSequenceClassification, dtype=torch.float32, **head)
        model.config.pad_token_id = self.tokenizer.pad_token_id
        model.config.use_cache = False
        self.model = model.to(device()).eval()

    def train_only_last(self, count: int) -> None:
        """Freeze the embeddings and the layers below the last `count`."""
        stacks = [module for module in self.model.modules() if isinstance(module, torch.nn.ModuleList)]
        layers: Any = max(stacks, key=len, default=[])
        if count > len(layers):
            raise Refusal(f"The model has {len(layers)} layers, so the last {count} cannot be trained.")
        first_trained = next(layers[-count].parameters())
        for parameter in self.model.parameters():
            if parameter is first_trained:
                break
            parameter.requires_grad = False

    def train_only_adapters(self, rank: int) -> None:
        self.model = with_lora(self.model, rank, "SEQ_CLS")

    def trained_weights(self) -> dict[str, np.ndarray]:
        return {
            name: value.detach().cpu().numpy() for name, value in self.model.named_parameters() if value.requires_grad
        }

    def load_weights(self, weights: dict[str, np.ndarray]) -> None:
        self.model.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()}, strict=False)

    def windows(self, texts: Sequence[str]) -> list[tuple[int, list[int]]]:
        return framed_windows(self.tokenizer, self.model, texts)

    def forward(self, rows: Sequence[list[int]]) -> torch.Tensor:
        return self.model(**padded(rows, self.tokenizer.pad_token_id, device())).logits

    @torch.no_grad()
    def logits(self, texts: Sequence[str], tick: Callable[[float], None]) -> np.ndarray:
        """The mean over each text's windows, weighted by their lengths."""
        pieces = self.windows(texts)
        sums = np.zeros((len(texts), self.model.config.num_labels))
        lengths = np.zeros((len(texts), 1))
        done = 0
        for batch in by_length([len(ids) for _, ids in pieces], BATCH_TOKENS):
            tick(done / len(pieces))
            for number, row in zip(batch, self.forward([pieces[i][1] for i in batch]).cpu().numpy(), strict=True):
                index, ids = pieces[number]
                sums[index] += len(ids) * row
                lengths[index] += len(ids)
            done += len(batch)
        return sums / lengths

    def loss(self, batch: Sequence[tuple[list[int], int, float]]) -> Any:
        """Of windows with their labels and weights."""
        rows, labels, weights = zip(*batch, strict=True)
        losses = torch.nn.functional.cross_entropy(
            self.forward(rows), torch.tensor(labels, device=device()), reduction="none"
        )
        return (losses * torch.tensor(weights, dtype=torch.float32, device=device())).mean()
