"""The one training loop: AdamW, linear warm-up and decay, early stopping, the best epoch kept."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

from whowrote.errors import Refusal
from whowrote.neural.curves import Curve, best_epoch
from whowrote.server.whole_file import whole_file


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.01
    warmup: float = 0.06
    patience: int | None = None
    seed: int = 0


def with_lora(model: Any, rank: int, task: str) -> Any:
    config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type=task)
    return peft.get_peft_model(model, config)


def train(
    model: Any,
    examples: Sequence[Any],
    loss_of: Callable[[Sequence[Any]], torch.Tensor],
    evaluate: Callable[[], float],
    schedule: Schedule,
    report: Callable[[float, Curve], None],
    checkpoint: Path | None = None,
) -> Curve:
    """Train in place and return the curve. `evaluate` is lower for better; epoch 0 is before training.

    With `checkpoint`, the state after each epoch is saved there, and a later call goes on from it.
    """
    weights = {name: value for name, value in model.named_parameters() if value.requires_grad}
    per_epoch = math.ceil(len(examples) / schedule.batch_size)
    steps = per_epoch * schedule.epochs
    optimizer = torch.optim.AdamW(
        weights.values(), lr=schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    rates = transformers.get_linear_schedule_with_warmup(optimizer, int(schedule.warmup * steps), steps)

    def held_out() -> float:
        model.eval()
        with torch.no_grad():
            return evaluate()

    curve: Curve
    best: dict[str, torch.Tensor] = {}
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        model.load_state_dict(saved["weights"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        rates.load_state_dict(saved["rates"])
        curve = saved["curve"]
        best = saved["best"]
    else:
        curve = [{"epoch": 0, "training": None, "held_out": held_out()}]

    for epoch in range(len(curve), schedule.epochs + 1):
        if schedule.patience and epoch > 1 and epoch - best_epoch(curve)["epoch"] > schedule.patience:
            break

        torch.manual_seed(schedule.seed + epoch)
        order = random.Random(schedule.seed + epoch).sample(list(examples), len(examples))
        model.train()
        total = 0.0
        for step in range(per_epoch):
            report(((epoch - 1) * per_epoch + step) / steps, curve)
            loss = loss_of(order[step * schedule.batch_size : (step + 1) * schedule.batch_size])
            if not torch.isfinite(loss):
                raise Refusal("Training diverged. Try a lower learning rate.")
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimizer.step()
            rates.step()
            optimizer.zero_grad()
            total += loss.item()

        curve.append({"epoch": epoch, "training": total / per_epoch, "held_out": held_out()})
        if best_epoch(curve)["epoch"] == epoch:
            best = {name: value.detach().to("cpu", copy=True) for name, value in weights.items()}

        if checkpoint:
            state = {
                "weights": weights,
                "optimizer": optimizer.state_dict(),
                "rates": rates.state_dict(),
                "curve": curve,
                "best": best,
            }
            with whole_file(checkpoint) as stream:
                torch.save(state, stream)

    model.load_state_dict(best, strict=False)
    model.eval()
    return curve
