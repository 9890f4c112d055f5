"""What both back ends take and give. Sampling settings mean what they mean at OpenAI."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class Sampling:
    """None leaves a setting at its neutral value, and keeps it out of an API request."""

    max_tokens: int
    temperature: float | None = None
    top_p: float | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None


@dataclass(frozen=True)
class Example:
    prompt: str
    answer: str


@dataclass(frozen=True)
class Request:
    prompt: str
    seed: int
    enough_words: int | None = None
    """Whatever follows this many words will be cut off, so a local model can stop there."""
    system: str = ""
    examples: tuple[Example, ...] = ()


@dataclass(frozen=True)
class Reply:
    text: str
    """The answer alone, without any reasoning."""
    finish: Literal["stop", "length", "refusal"]
    model: str
    prompt_tokens: int
    completion_tokens: int


class Backend(Protocol):
    chat: bool
    """Whether the model follows instructions, or only continues text."""
    thinks: bool
    """Whether it is known to reason before it answers, which takes tokens. Its replies can reveal that."""

    def write(
        self, requests: Sequence[Request], sampling: Sampling, tick: Callable[[float], None]
    ) -> Iterator[tuple[int, Reply]]:
        """Each request's index and reply. `tick` gets the progress on unfinished ones, in articles."""
