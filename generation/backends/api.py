"""Any OpenAI-compatible endpoint."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from generation.backends import Reply, Request, Sampling
from whowrote.endpoint import Endpoint


def estimate_tokens(text: str) -> int:
    """Tokenizers take about four bytes of UTF-8 to a token."""
    return len(text.encode()) // 4 + 1


class ApiBackend:
    chat = True

    def __init__(self, model: str, endpoint: Endpoint) -> None:
        self.model, self.endpoint = model, endpoint

    def write(
        self, requests: Sequence[Request], sampling: Sampling, tick: Callable[[float], None]
    ) -> Iterator[tuple[int, Reply]]:
        settings = {name: value for name, value in vars(sampling).items() if value is not None}
        settings |= {"model": self.model, "max_completion_tokens": settings.pop("max_tokens")}
        bodies = [settings | {"seed": r.seed, "messages": [{"role": "user", "content": r.prompt}]} for r in requests]
        for index, completion in self.endpoint.chat(bodies, lambda: tick(0)):
            yield index, self._reply(requests[index], completion)

    def _reply(self, request: Request, completion: Any) -> Reply:
        if completion is None:
            return Reply("", "refusal", self.model, 0, 0)
        choice = completion.choices[0] if completion.choices else None
        message = choice.message if choice else None
        text = ((message and message.content) or "").replace("\x00", "")
        # A reply that is cut off can end in half a character, which no database stores.
        text = text.encode(errors="ignore").decode()
        reason = choice and choice.finish_reason
        refused = reason == "content_filter" or (message and message.refusal)
        usage = completion.usage
        return Reply(
            text,
            "refusal" if refused else "length" if reason == "length" else "stop",
            completion.model or self.model,
            (usage and usage.prompt_tokens) or estimate_tokens(request.prompt),
            (usage and usage.completion_tokens) or estimate_tokens(text),
        )
