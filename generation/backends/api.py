"""Any OpenAI-compatible endpoint."""

from collections.abc import Callable, Iterator, Sequence

from generation.backends import Reply, Request, Sampling
from whowrote.endpoints import reasoning
from whowrote.endpoints.client import Completion, Endpoint

PROBE = Request("Reply with the word OK.", seed=0)
PROBE_TOKENS = 2000


def estimate_tokens(text: str) -> int:
    """Tokenizers take about four bytes of UTF-8 to a token."""
    return len(text.encode()) // 4 + 1


class ApiBackend:
    chat = True

    def __init__(self, model: str, endpoint: Endpoint) -> None:
        self.model = model
        self.endpoint = endpoint
        self.thinks = False
        self.starts_inside: bool | None = None
        """Whether the server's chat template opens the reasoning, so that replies only close it. None: not known."""

    def write(
        self, requests: Sequence[Request], sampling: Sampling, tick: Callable[[float], None]
    ) -> Iterator[tuple[int, Reply]]:
        for index, completion in self._ask(requests, sampling, lambda: tick(0)):
            self._learn_from(completion)
            probe_tokens = self._probe() if self.starts_inside is None and _is_doubtful(completion) else 0
            opened = bool(self.starts_inside) and _is_doubtful(completion)
            reply = Reply(
                text=reasoning.answer_of(completion.text, opened=opened),
                finish=completion.finish,
                model=completion.model or self.model,
                prompt_tokens=completion.prompt_tokens or estimate_tokens(requests[index].prompt),
                completion_tokens=(completion.completion_tokens or estimate_tokens(completion.text)) + probe_tokens,
            )
            yield index, reply

    def _ask(
        self, requests: Sequence[Request], sampling: Sampling, tick: Callable[[], None]
    ) -> Iterator[tuple[int, Completion]]:
        settings = {name: value for name, value in vars(sampling).items() if value is not None}
        settings |= {"model": self.model, "max_completion_tokens": settings.pop("max_tokens")}
        bodies = [settings | {"seed": r.seed, "messages": [{"role": "user", "content": r.prompt}]} for r in requests]
        return self.endpoint.chat(bodies, tick)

    def _learn_from(self, completion: Completion) -> None:
        spent_unseen = completion.finish == "length" and not completion.text
        if spent_unseen or completion.reasoned_apart or reasoning.has_tags(completion.text):
            self.thinks = True
        if reasoning.starts_inside(completion.text):
            self.starts_inside = True
        elif self.starts_inside is None and completion.text and not _is_doubtful(completion):
            self.starts_inside = False

    def _probe(self) -> int:
        """Learn from a question that any model can finish. Returns the tokens that it took."""
        ((_, completion),) = self._ask([PROBE], Sampling(PROBE_TOKENS), lambda: None)
        self._learn_from(completion)
        self.starts_inside = bool(self.starts_inside)
        return (completion.prompt_tokens or 0) + (completion.completion_tokens or 0)


def _is_doubtful(completion: Completion) -> bool:
    """A reply that was cut off before any tag is an article from most models, and pure reasoning from some."""
    cut_off = completion.finish == "length" and bool(completion.text)
    return cut_off and not completion.reasoned_apart and not reasoning.has_tags(completion.text)
