"""What a chat model is asked."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from whowrote.endpoints.dialects import Settings


@dataclass(frozen=True)
class Chat:
    prompt: str
    settings: Settings = field(default_factory=dict)
    system: str = ""
    examples: Sequence[tuple[str, str]] = ()
    """Earlier prompts, each with its answer."""

    def control(self, max_tokens: int) -> "Chat":
        """A question that any model can finish, with the same sampling."""
        return Chat("Reply with the word OK.", {**self.settings, "max_tokens": max_tokens})

    def messages(self, *, system_role: bool = True) -> list[dict[str, str]]:
        """For a model that has no system role, the system prompt opens the first message."""
        messages = []
        for prompt, answer in self.examples:
            messages += [{"role": "user", "content": prompt}, {"role": "assistant", "content": answer}]
        messages.append({"role": "user", "content": self.prompt})

        if self.system and system_role:
            messages.insert(0, {"role": "system", "content": self.system})
        elif self.system:
            messages[0]["content"] = f"{self.system}\n\n{messages[0]['content']}"
        return messages
