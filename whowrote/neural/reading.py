"""One pass of a causal language model over texts, from which every zero-shot statistic comes.

For each token, given those before it, a reading holds:

    log_prob      log p(token)
    rank          1 for the likeliest token
    expected      the mean of log p over the vocabulary, under p: minus the entropy
    variance      the variance of log p over the vocabulary, under p
    best          log p of the likeliest token
    mass_above    the summed p of the tokens that are likelier than this one

and `states`, the mean hidden state at evenly spaced depths. The second model of a pair also has
`cross`: the mean of its log p over the vocabulary, under the first model's p.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from whowrote.errors import Refusal
from whowrote.neural.batching import WINDOW, by_length, framed_windows, padded, windows
from whowrote.neural.loading import Located, context_length, device, inference_dtype

BATCH_TOKENS = 2048
DEPTHS = 6
ROWS = 16
"""Tokens whose distributions are worked on at a time on a CPU, so that they stay in its cache."""

Reading = dict[str, np.ndarray]


class Window(NamedTuple):
    text: int
    place: int
    ids: list[int]


def read(located: Sequence[Located], texts: Sequence[str]) -> Iterator[tuple[int, list[Reading]]]:
    """Each text's index and its reading by one model, or by each of a pair. Long texts are read in windows."""
    tokenizer = located[0].tokenizer()
    if any(other.tokenizer().get_vocab() != tokenizer.get_vocab() for other in located[1:]):
        raise Refusal(f"{located[0].name} and {located[1].name} have different vocabularies, so they cannot be paired.")

    models = [each.causal_model() for each in located]
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    size = min(WINDOW, *map(context_length, models)) - 1
    encoded = tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True)["input_ids"]
    by_text = [windows(ids, size) for ids in encoded]
    pieces = [Window(index, place, ids) for index, text in enumerate(by_text) for place, ids in enumerate(text)]

    done: dict[int, dict[int, list[Reading]]] = defaultdict(dict)
    for numbers in by_length([len(window.ids) + 1 for window in pieces], BATCH_TOKENS):
        batch = [pieces[number] for number in numbers]
        rows = [[start, *window.ids] for window in batch]
        for window, readings in zip(batch, _read_batch(models, rows, start), strict=True):
            done[window.text][window.place] = readings
            if len(done[window.text]) == len(by_text[window.text]):
                by_place = done.pop(window.text)
                parts = [by_place[place] for place in sorted(by_place)]
                yield window.text, [_join(by_model) for by_model in zip(*parts, strict=True)]


@torch.inference_mode()
def _read_batch(models: Sequence[Any], rows: list[list[int]], pad: int) -> list[list[Reading]]:
    # Padding is on the right, where no real token of a causal model looks, so it needs no mask.
    ids = padded(rows, pad, models[0].device)["input_ids"]
    outputs = [model(input_ids=ids, use_cache=False, output_hidden_states=True) for model in models]
    result = []
    for number, row in enumerate(rows):
        logits = [output.logits[number, : len(row) - 1] for output in outputs]
        readings = _token_statistics(logits, ids[number, 1 : len(row), None])
        for reading, output in zip(readings, outputs, strict=True):
            reading["states"] = _mean_states(output, number, slice(1, len(row)))
        result.append(readings)
    return result


def read_states(located: Located, texts: Sequence[str]) -> Iterator[tuple[int, np.ndarray]]:
    """Each text's index and its mean hidden states under an encoder."""
    tokenizer = located.tokenizer()
    model = located.load(transformers.AutoModel, dtype=inference_dtype()).to(device()).eval()
    for index, text in enumerate(texts):
        rows = [ids for _, ids in framed_windows(tokenizer, model, [text])]
        with torch.inference_mode():
            outputs = (model(**padded([row], 0, device()), output_hidden_states=True) for row in rows)
            states = [_mean_states(output, 0, slice(1, -1)) for output in outputs]
        yield index, np.average(states, 0, list(map(len, rows))).astype(np.float32)


def _mean_states(output: Any, row: int, tokens: slice) -> np.ndarray:
    depths = np.linspace(0, len(output.hidden_states) - 1, DEPTHS + 1)[1:].round().astype(int)
    return torch.stack([output.hidden_states[depth][row, tokens].float().mean(0) for depth in depths]).cpu().numpy()


def _token_statistics(logits: list[torch.Tensor], targets: torch.Tensor) -> list[Reading]:
    step = ROWS if targets.device.type == "cpu" else WINDOW
    columns: list[dict[str, list[torch.Tensor]]] = [defaultdict(list) for _ in logits]
    for start in range(0, len(targets), step):
        first = None
        for column, whole in zip(columns, logits, strict=True):
            log_p = torch.log_softmax(whole[start : start + step].float(), 1)
            p = log_p.exp()
            of_target = log_p.gather(1, targets[start : start + step])
            above = (log_p - of_target).sign_().clamp_(min=0)
            weighted = p * log_p
            expected = weighted.sum(1)
            column["log_prob"].append(of_target[:, 0])
            column["rank"].append(above.sum(1) + 1)
            column["expected"].append(expected)
            column["variance"].append((weighted.mul_(log_p).sum(1) - expected**2).clamp(min=0))
            column["best"].append(log_p.amax(1))
            column["mass_above"].append(above.mul_(p).sum(1))
            if first is None:
                first = p
            else:
                column["cross"].append(log_p.mul_(first).sum(1))
    return [{name: torch.cat(parts).cpu().numpy() for name, parts in column.items()} for column in columns]


def _join(parts: Sequence[Reading]) -> Reading:
    joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0] if name != "states"}
    states = np.average([part["states"] for part in parts], 0, [len(part["rank"]) for part in parts])
    return joined | {"states": states.astype(np.float32)}
