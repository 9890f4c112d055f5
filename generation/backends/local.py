"""A transformers model on this machine, in batches."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import jinja2
import torch
import transformers

from generation.backends import Reply, Request, Sampling
from whowrote.articles.text.sentences import count_words
from whowrote.endpoints import reasoning
from whowrote.endpoints.chats import Chat
from whowrote.errors import Refusal
from whowrote.neural.batching import by_length, padded
from whowrote.neural.loading import Located, context_length

BATCH_TOKENS = 24_000
LIKELIEST = 256


def encode_prompt(tokenizer: Any, prompt: str) -> list[int]:
    return encode_request(tokenizer, Request(prompt, seed=0))


def encode_request(tokenizer: Any, request: Request) -> list[int]:
    if not tokenizer.chat_template:
        return list(tokenizer(request.as_text())["input_ids"])

    messages = request.as_chat({}).messages(system_role=bool(request.system) and _takes_system_role(tokenizer))
    # Templates that have no such switch ignore it.
    encoded = tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, return_dict=True, enable_thinking=False
    )
    return list(encoded["input_ids"])


def _takes_system_role(tokenizer: Any) -> bool:
    """Some chat templates refuse a system message, and others leave it out in silence."""
    chat = Chat("Write.", system="Be brief.")
    try:
        return chat.system in tokenizer.apply_chat_template(chat.messages(), tokenize=False)
    except jinja2.TemplateError:
        return False


def closing_due(tokenizer: Any) -> str:
    """The tag that ends the reasoning, if the chat template opens it in every prompt."""
    return reasoning.closing_due(tokenizer.decode(encode_prompt(tokenizer, "Write.")))


def _before_next_example(answer: str, request: Request) -> str:
    """An example is known by the label or the line with which the prompts start, if they share one."""
    label = re.match(r"[^\n:]+[\n:]", request.prompt)
    if label and request.examples[0].prompt.startswith(label[0]):
        return answer.partition(f"\n\n{label[0]}")[0]
    return answer


class AnswerReader:
    """From written tokens to the answer. Special tokens go last, since the tags around reasoning can be among them."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self.opened = bool(closing_due(tokenizer))
        special = {token.content for token in tokenizer.added_tokens_decoder.values() if token.special}
        unwanted = sorted({*special, *tokenizer.all_special_tokens, "\x00"}, key=len, reverse=True)
        self.unwanted = re.compile("|".join(map(re.escape, unwanted)))

    def __call__(self, tokens: Sequence[int]) -> str:
        answer = reasoning.answer_of(self.tokenizer.decode(tokens), opened=self.opened)
        return self.unwanted.sub("", answer)


class Sampler(transformers.LogitsProcessor):
    """OpenAI's sampling, with a random stream per row so that a text does not depend on its batch.

    logit -= frequency_penalty * count + presence_penalty * (count > 0), counting generated tokens only.
    """

    def __init__(self, sampling: Sampling, seeds: Sequence[int], prompt_length: int) -> None:
        self.sampling = sampling
        self.prompt_length = prompt_length
        self.streams = [random.Random(seed) for seed in seeds]

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        chosen = self.choose(input_ids[:, self.prompt_length :], scores)
        return torch.zeros_like(scores).scatter_(1, chosen, 1.0)

    def choose(self, written: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        settings = self.sampling
        if settings.frequency_penalty or settings.presence_penalty:
            counts = (written[:, :, None] == written[:, None, :]).sum(2)
            penalty = (settings.frequency_penalty or 0) * counts + (settings.presence_penalty or 0)
            logits = logits.scatter(1, written, logits.gather(1, written) - penalty)
        if settings.temperature == 0:
            return logits.argmax(1, keepdim=True)
        chances = torch.softmax(logits / (settings.temperature or 1), 1)
        if settings.top_p is None or settings.top_p >= 1:
            return self._draw(chances)
        # Sorting the whole vocabulary costs as much as the model's step, and is seldom needed.
        top, tokens = chances.topk(min(LIKELIEST, chances.shape[1]))
        if (top.sum(1) < settings.top_p).any():
            top, tokens = chances.sort(descending=True)
        return tokens.gather(1, self._draw(top * (top.cumsum(1) - top <= settings.top_p)))

    def _draw(self, weights: torch.Tensor) -> torch.Tensor:
        cumulative = weights.cumsum(1)
        draws = torch.tensor([[1 - stream.random()] for stream in self.streams], device=weights.device)
        return torch.searchsorted(cumulative, draws * cumulative[:, -1:]).clamp(max=weights.shape[1] - 1)


class Enough(transformers.StoppingCriteria):
    """Stops each row once its answer has more words than will be kept, and reports the batch's progress."""

    EVERY = 8

    def __init__(
        self,
        read: AnswerReader,
        words: Sequence[int | None],
        start: int,
        most: int,
        tick: Callable[[float], None],
    ):
        self.read = read
        self.words = words
        self.start = start
        self.most = most
        self.tick = tick

    def __call__(self, input_ids: torch.Tensor, scores: Any, **kwargs: Any) -> torch.Tensor:
        steps = input_ids.shape[1] - self.start
        shares = [0.0] * len(self.words)
        if steps % self.EVERY == 0:
            texts = [self.read(row) for row in input_ids[:, self.start :].tolist()]
            shares = [count_words(text) / words if words else 0 for text, words in zip(texts, self.words, strict=True)]
            self.tick(sum(min(1, max(share, steps / self.most)) for share in shares))
        return torch.tensor([share > 1 for share in shares], device=input_ids.device)


class LocalBackend:
    def __init__(self, located: Located) -> None:
        self.name = located.version
        self.model = located.causal_model()
        self.tokenizer = located.tokenizer()
        self.chat = bool(self.tokenizer.chat_template)
        self.read = AnswerReader(self.tokenizer)

        markup = [str(self.tokenizer.chat_template), *self.tokenizer.get_added_vocab()]
        self.thinks = any(map(reasoning.has_tags, markup))

        ends = self.model.generation_config.eos_token_id
        self.ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        # A model's own sampling defaults, such as a repetition penalty, would change what ours mean.
        self.model.generation_config = transformers.GenerationConfig(
            eos_token_id=sorted(self.ends), pad_token_id=self.tokenizer.eos_token_id
        )

    def write(
        self, requests: Sequence[Request], sampling: Sampling, tick: Callable[[float], None]
    ) -> Iterator[tuple[int, Reply]]:
        prompts = [encode_request(self.tokenizer, request) for request in requests]
        applied = {name: value for name, value in asdict(sampling).items() if value is not None}
        for batch in by_length([len(prompt) + sampling.max_tokens for prompt in prompts], BATCH_TOKENS):
            inputs = padded([prompts[i] for i in batch], self.tokenizer.pad_token_id, self.model.device, "left")
            start = inputs["input_ids"].shape[1]
            most = min(sampling.max_tokens, context_length(self.model) - start)
            if most < 1:
                raise Refusal(f"A prompt has {start:,} tokens, and the model reads {context_length(self.model):,}.")

            output = self.model.generate(
                **inputs,
                max_new_tokens=most,
                do_sample=False,
                logits_processor=[Sampler(sampling, [requests[i].seed for i in batch], start)],
                stopping_criteria=[Enough(self.read, [requests[i].enough_words for i in batch], start, most, tick)],
            )

            for index, row in zip(batch, output[:, start:].tolist(), strict=True):
                length = next((i for i, token in enumerate(row) if token in self.ends), len(row))
                self.thinks = self.thinks or reasoning.has_tags(self.tokenizer.decode(row))
                answer = self.read(row[:length])
                # A model that only continues text goes on to make up the next example.
                if requests[index].examples and not self.chat:
                    answer = _before_next_example(answer, requests[index])
                reply = Reply(
                    text=answer,
                    finish="length" if length == most else "stop",
                    model=self.name,
                    prompt_tokens=len(prompts[index]),
                    completion_tokens=length,
                    reasoning_tokens=length if self.thinks and not answer else 0,
                    applied=applied | {"max_tokens": most, "seed": requests[index].seed},
                )
                yield index, reply
