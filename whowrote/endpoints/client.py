"""Chat requests to an OpenAI-compatible endpoint: concurrent, patient with rate limits, but not with a bad key."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlsplit

from whowrote.errors import Refusal

OPENAI = "https://api.openai.com/v1"
RETRIES = 5
FILTERED = ("content_filter", "content_policy_violation")
STATUS_OF_CODE = {"insufficient_quota": 429, "invalid_api_key": 401} | dict.fromkeys(FILTERED, 400)
HIDDEN_ERROR = "whowrote_hidden_error"


@dataclass(frozen=True)
class Completion:
    text: str
    """As it came, with any reasoning that the server left in it."""
    finish: Literal["stop", "length", "refusal"]
    model: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoned_apart: bool = False
    """Whether the server sent the reasoning in a field of its own."""


def check_url(base_url: str) -> None:
    try:
        parts = urlsplit(base_url)
    except ValueError as error:
        raise Refusal(f"The base URL cannot be read: {error}.") from error
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise Refusal(f"The base URL must start with https:// or http://, as {OPENAI} does.")
    if "@" in parts.netloc or parts.query:
        raise Refusal("A base URL is stored, so it cannot hold a password or a key. Keys come from the environment.")


def key_for(base_url: str) -> str:
    """The key that the operator configured for exactly this endpoint, if any."""
    variables = {}
    for pair in os.environ.get("WHOWROTE_ENDPOINTS", "").split():
        url, _, variable = pair.rpartition("=")
        variables[url] = variable
    variables.setdefault(os.environ.get("OPENAI_BASE_URL") or OPENAI, "OPENAI_API_KEY")

    for url, variable in variables.items():
        if url.rstrip("/") == base_url.rstrip("/"):
            return os.environ.get(variable, "")
    return ""


def trust_if_local(base_url: str) -> None:
    """An operator who names a server on this machine on the command line has configured it."""
    check_url(base_url)
    if urlsplit(base_url).hostname in ("127.0.0.1", "localhost", "::1") and not os.environ.get("OPENAI_BASE_URL"):
        os.environ["OPENAI_BASE_URL"] = base_url


class Endpoint:
    def __init__(self, base_url: str, concurrency: int = 8, timeout: float = 120) -> None:
        # The client takes most of a second to import, which every command and page would pay.
        import openai

        self.base_url = base_url
        self.concurrency = concurrency
        self.key = key_for(base_url)
        self.client = openai.OpenAI(
            base_url=base_url,
            api_key=self.key or "none",
            timeout=timeout,
            max_retries=RETRIES,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, event_hooks={"response": [_uncover_error, _never_retry_spent_quota]}
            ),
        )

    def chat(self, requests: Sequence[Mapping[str, Any]], tick: Callable[[], None]) -> Iterator[tuple[int, Completion]]:
        """Each request's index and completion as they come. An error is never a completion.

        `tick` may raise to stop. Replies that are paid for and on their way are handed over first.
        """
        waiting = list(enumerate(requests))[::-1]
        flying: dict[Future[Completion], int] = {}
        failure: Exception | None = None
        # The first request goes alone, so that a bad key or model name costs one request.
        room = 1
        threads = ThreadPoolExecutor(self.concurrency)
        try:
            while flying or (waiting and not failure):
                try:
                    tick()
                except Refusal as refusal:
                    failure = failure or refusal
                while waiting and not failure and len(flying) < room:
                    index, request = waiting.pop()
                    flying[threads.submit(self._ask, request)] = index
                for future in wait(flying, timeout=0.5, return_when=FIRST_COMPLETED).done:
                    index = flying.pop(future)
                    room = self.concurrency
                    if isinstance(error := future.exception(), Refusal):
                        failure = failure or error
                    else:
                        yield index, future.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        if failure:
            raise failure

    def _ask(self, request: Mapping[str, Any]) -> Completion:
        import openai

        try:
            completion = self.client.chat.completions.create(**request)
        except openai.APIStatusError as error:
            if error.code in FILTERED:
                return Completion("", "refusal")
            raise Refusal(self._explain(error)) from None
        except openai.APITimeoutError:
            raise Refusal(f"{self.base_url} did not answer in time, {RETRIES + 1} times running.") from None
        except openai.APIConnectionError:
            raise Refusal(f"{self.base_url} cannot be reached. Check the base URL.") from None
        if not hasattr(completion, "choices"):
            raise Refusal(f"{self.base_url} does not answer like an OpenAI endpoint. A base URL often ends in /v1.")
        return _read(completion)

    def _explain(self, error: Any) -> str:
        if error.status_code in (401, 403):
            if self.key:
                return (
                    f"{self.base_url} refused the API key (HTTP {error.status_code}). Check it, and the model's name."
                )
            return (
                f"{self.base_url} wants an API key (HTTP {error.status_code}), and none is configured for it. Start "
                f"whowrote with OPENAI_API_KEY set to the key and OPENAI_BASE_URL set to {self.base_url}."
            )
        if error.code == "insufficient_quota":
            return f"The account's quota at {self.base_url} is spent. Add credit, then resume."

        hidden = error.response.extensions.get(HIDDEN_ERROR)
        body = hidden or error.body
        said = str(body.get("message", body) if isinstance(body, dict) else body)
        said = said.replace("\x00", "…")  # PostgreSQL cannot store it.
        if self.key:
            said = said.replace(self.key, "…")
        status = "with an error" if hidden else f"HTTP {error.status_code}"
        return f"{self.base_url} answered {status}: {said[:300]}"


def _read(completion: Any) -> Completion:
    """Servers leave out whatever they like, and the client does not check."""
    choice = completion.choices[0] if completion.choices else None
    message = getattr(choice, "message", None)
    content = getattr(message, "content", None) or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    reason = getattr(choice, "finish_reason", None)
    finish: Literal["stop", "length", "refusal"] = "length" if reason == "length" else "stop"
    if reason == "content_filter" or getattr(message, "refusal", None):
        finish = "refusal"
    return Completion(
        # A reply that is cut off can end in half a character, which no database stores.
        content.replace("\x00", "").encode(errors="ignore").decode(),
        finish,
        completion.model or "",
        getattr(completion.usage, "prompt_tokens", None),
        getattr(completion.usage, "completion_tokens", None),
        any(getattr(message, field, None) for field in ("reasoning", "reasoning_content")),
    )


def _uncover_error(response: Any) -> None:
    """Gateways send some errors with status 200. With an error's status, they are retried and explained like any."""
    if response.status_code != 200:
        return
    try:
        error = _error_in(json.loads(response.read()))
    except ValueError:
        error = None
    if not error:
        return
    code = error.get("code") if isinstance(error, dict) else None
    response.extensions[HIDDEN_ERROR] = error
    if isinstance(code, int) and 400 <= code < 600:
        response.status_code = code
    elif isinstance(code, str):
        response.status_code = STATUS_OF_CODE.get(code, 502)
    else:
        response.status_code = 502


def _error_in(body: Any) -> Any:
    if not isinstance(body, dict):
        return None
    for choice in body.get("choices") or []:
        if choice.get("error") or choice.get("finish_reason") == "error":
            return choice.get("error") or body.get("error") or "The model broke off."
    return body.get("error")


def _never_retry_spent_quota(response: Any) -> None:
    if response.status_code == 429 and b"insufficient_quota" in response.read():
        response.headers["x-should-retry"] = "false"
