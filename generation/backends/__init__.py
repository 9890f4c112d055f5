"""What both back ends take and give. Sampling settings mean what they mean at OpenAI."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from whowrote.endpoints.chats import Chat
from whowrote.endpoints.dialects import Settings
from whowrote.endpoints.replies import Finish


@dataclass(frozen=True)
class Sampling:
    """None leaves a setting at its neutral value, and keeps it out of an API request."""

    max_tokens: int
    temperature: float | None = None
    top_p: float | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    reasoning_effort: str | None = None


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

    def as_chat(self, settings: Settings) -> Chat:
        return Chat(self.prompt, settings, self.system, [(each.prompt, each.answer) for each in self.examples])

    def as_text(self) -> str:
        """For a model that only continues text."""
        examples = [joined(each.prompt, each.answer) for each in self.examples]
        return "\n\n".join(filter(None, [self.system, *examples, self.prompt]))


def joined(prompt: str, answer: str) -> str:
    return prompt + answer if prompt[-1:].isspace() else f"{prompt} {answer}"


@dataclass(frozen=True)
class Reply:
    text: str
    """The answer alone, without any reasoning."""
    finish: Finish
    model: str
    prompt_tokens: int
    completion_tokens: int
    probe_tokens: int = 0
    """Of an extra request that it took to tell whether this reply is reasoning."""
    reasoning_tokens: int = 0
    """Those of the completion that came before the answer."""
    said: str = ""
    """The provider's words about a refusal or an error."""
    applied: Settings = field(default_factory=dict)
    """The seed and the sampling that it was really written with."""


class Backend(Protocol):
    chat: bool
    """Whether the model follows instructions, or only continues text."""
    thinks: bool
    """Whether it is known to reason before it answers, which takes tokens. Its replies can reveal that."""

    def write(
        self, requests: Sequence[Request], sampling: Sampling, tick: Callable[[float], None]
    ) -> Iterator[tuple[int, Reply]]:
        """Each request's index and reply. `tick` gets the progress on unfinished ones, in articles."""
