"""Tuning a local model to write a body after its prompt."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from generation.backends import joined
from generation.backends.local import closing_due, encode_prompt
from whowrote.neural.batching import padded
from whowrote.neural.curves import Curve
from whowrote.neural.loading import Located, context_length
from whowrote.neural.training import Schedule, train, with_lora

MAX_TOKENS = 1024

Examples = list[tuple[str, str]]
"""Prompts, each with the body that should follow it."""

Encoded = tuple[list[int], int]
"""Token ids, and how many of them are the prompt."""


def weighted_loss(
    model: Any, batch: Sequence[Encoded], pad: int, prompt_weight: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """The sum of token losses, with prompt tokens weighted down, and the sum of the weights."""
    inputs = padded([ids for ids, _ in batch], pad, model.device)
    targets = inputs["input_ids"][:, 1:]
    places = torch.arange(1, targets.shape[1] + 1, device=model.device)
    in_prompt = places < torch.tensor([[length] for _, length in batch], device=model.device)
    weights = torch.where(in_prompt, prompt_weight, 1.0) * inputs["attention_mask"][:, 1:]
    logits = model(**inputs, use_cache=False).logits[:, :-1]
    losses = torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="none")
    return (losses * weights.flatten()).sum(), weights.sum()


def fine_tune(
    located: Located,
    examples: Callable[[bool], tuple[Examples, Examples]],
    schedule: Schedule,
    *,
    lora_rank: int | None,
    prompt_weight: float,
    folder: Path,
    checkpoint: Path,
    report: Callable[[float, Curve], None],
) -> Curve:
    """`examples` gives the training and held-out ones, for a chat model or a plain one."""
    model = located.causal_model(training=True)
    tokenizer = located.tokenizer()
    limit = min(MAX_TOKENS, context_length(model))
    chat = bool(tokenizer.chat_template)

    # An article is an answer, so reasoning that the template opens is closed before it.
    closing = closing_due(tokenizer)

    def encode(prompt: str, body: str) -> Encoded:
        start = encode_prompt(tokenizer, prompt)
        answer = body if chat else joined(prompt, body).removeprefix(prompt)
        rest = tokenizer(closing + answer, add_special_tokens=False)["input_ids"]
        return [*start, *rest, tokenizer.eos_token_id][:limit], len(start)

    training, held_out = ([encode(*pair) for pair in pairs] for pairs in examples(chat))
    if lora_rank:
        torch.manual_seed(schedule.seed)
        model = with_lora(model, lora_rank, "CAUSAL_LM")

    def loss_of(batch: Sequence[Encoded]) -> torch.Tensor:
        return torch.div(*weighted_loss(model, batch, tokenizer.pad_token_id, prompt_weight))

    def evaluate() -> float:
        sums = [weighted_loss(model, [example], tokenizer.pad_token_id, 0.0) for example in held_out]
        return float(sum(loss for loss, _ in sums) / sum(count for _, count in sums))

    curve = train(model, training, loss_of, evaluate, schedule, report, checkpoint)
    if lora_rank:
        model = model.merge_and_unload()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return curve
