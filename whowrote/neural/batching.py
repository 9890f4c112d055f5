"""Batches that waste little on padding and stay within a number of tokens."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from whowrote.neural.loading import context_length

WINDOW = 512


def by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Indices, longest first, in batches of at most `tokens` once padded."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        size = max(1, tokens // max(1, lengths[order[start]]))
        yield order[start : start + size]
        start += size


def padded(
    rows: Sequence[Sequence[int]], pad: int, device: torch.device, side: str = "right"
) -> dict[str, torch.Tensor]:
    def stack(values: Sequence[Sequence[int]], filler: int) -> torch.Tensor:
        tensors = [torch.tensor(row) for row in values]
        return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=filler, padding_side=side).to(
            device
        )

    return {"input_ids": stack(rows, pad), "attention_mask": stack([[1] * len(row) for row in rows], 0)}


def windows(ids: Sequence[int], size: int) -> list[list[int]]:
    """Equally long pieces of at most `size` tokens that cover a long text."""
    count = max(1, math.ceil(len(ids) / size))
    return [list(ids[i * len(ids) // count : (i + 1) * len(ids) // count]) for i in range(count)]


def framed_windows(tokenizer: Any, model: Any, texts: Sequence[str]) -> list[tuple[int, list[int]]]:
    """Each text's index with each of its windows, between the special tokens that the model expects."""
    size = min(WINDOW, context_length(model), tokenizer.model_max_length)
    encoded = tokenizer(
        list(texts),
        truncation=True,
        max_length=size,
        return_overflowing_tokens=True,
        split_special_tokens=True,
    )
    return list(zip(encoded["overflow_to_sample_mapping"], encoded["input_ids"], strict=True))
