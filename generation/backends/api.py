"""Any OpenAI-compatible endpoint."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict

from generation.backends import Reply, Request, Sampling
from whowrote.endpoints import reasoning
from whowrote.endpoints.chats import Chat
from whowrote.endpoints.client import Endpoint
from whowrote.endpoints.replies import Completion

PROBE_TOKENS = 2000


def estimate_tokens(text: str) -> int:
    """Tokenizers take about four bytes of UTF-8 to a token."""
    return len(text.encode()) // 4 + 1


class ApiBackend:
    chat = True

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.thinks = False
        self.starts_inside: bool | None = None
        """Whether the server's chat template opens the reasoning, so that replies only close it. None: not known."""

    def write(
        self, requests: Sequence[Request], sampling: Sampling, tick: Callable[[float], None]
    ) -> Iterator[tuple[int, Reply]]:
        settings = {name: value for name, value in asdict(sampling).items() if value is not None}
        chats = [request.as_chat(settings | {"seed": request.seed}) for request in requests]

        for index, completion in self.endpoint.chat(chats, lambda: tick(0)):
            self._learn_from(completion)
            probe_tokens = self._probe(chats[index]) if self.starts_inside is None and _is_doubtful(completion) else 0
            yield index, self._reply(requests[index], completion, probe_tokens)

    def _reply(self, request: Request, completion: Completion, probe_tokens: int) -> Reply:
        answer = reasoning.answer_of(completion.text, opened=bool(self.starts_inside) and _is_doubtful(completion))

        # A request that was turned away is not charged for.
        read = written = 0
        if completion.applied:
            read = completion.prompt_tokens or estimate_tokens(request.as_text())
            written = completion.completion_tokens or estimate_tokens(completion.text)

        beyond_the_answer = max(0, written - estimate_tokens(answer)) if self.thinks else 0
        return Reply(
            text=answer,
            finish=completion.finish,
            model=completion.model or self.endpoint.model,
            prompt_tokens=read,
            completion_tokens=written,
            probe_tokens=probe_tokens,
            reasoning_tokens=completion.reasoning_tokens or beyond_the_answer,
            said=completion.said,
            applied=completion.applied,
        )

    def _learn_from(self, completion: Completion) -> None:
        spent_unseen = completion.finish == "length" and not completion.text
        if spent_unseen or completion.reasoned_apart or reasoning.has_tags(completion.text):
            self.thinks = True
        if reasoning.starts_inside(completion.text):
            self.starts_inside = True
        elif self.starts_inside is None and completion.text and not _is_doubtful(completion):
            self.starts_inside = False

    def _probe(self, chat: Chat) -> int:
        """Learn from a question that any model can finish. Returns the tokens that it took."""
        ((_, completion),) = self.endpoint.chat([chat.control(PROBE_TOKENS)], lambda: None)
        self._learn_from(completion)
        self.starts_inside = bool(self.starts_inside)
        return (completion.prompt_tokens or 0) + (completion.completion_tokens or 0)


def _is_doubtful(completion: Completion) -> bool:
    """A reply that was cut off before any tag is an article from most models, and pure reasoning from some."""
    cut_off = completion.finish == "length" and bool(completion.text)
    return cut_off and not completion.reasoned_apart and not reasoning.has_tags(completion.text)
