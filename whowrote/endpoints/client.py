"""Many chats with one model behind an endpoint. A chat fails alone, unless the endpoint fails for all."""

import contextlib
import copy
import re
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from typing import Any

from whowrote.endpoints.addresses import key_for
from whowrote.endpoints.chats import Chat
from whowrote.endpoints.connection import Connection, connect
from whowrote.endpoints.dialects import Dialect
from whowrote.endpoints.replies import Cause, Complaint, Completion
from whowrote.errors import Refusal

TRIES = 5
FIRST_BACKOFF = 0.5
TICK_SECONDS = 0.25
QUOTA_PATIENCE = 600
"""Seconds without one answer after which a quota is not one of a minute."""
LONGEST_BACKOFF = 30
MOST_FAILURES_IN_A_ROW = 8
FEWEST_TOKENS = 256


class Endpoint:
    def __init__(self, base_url: str, model: str, concurrency: int = 8, timeout: float = 120) -> None:
        self.base_url = base_url
        self.model = model
        self.concurrency = concurrency
        self.timeout = timeout
        self.dialect = Dialect.known(base_url, model)
        self.delay = ""
        """What it is waiting for, if anything."""

    def read_listing(self) -> None:
        """Learn what the endpoint's list of models says about this one, if it has such a list."""
        with contextlib.suppress(Refusal), connect(self.base_url) as connection:
            self.dialect.learn_from_listing(connection.list_models().get(self.model, {}))

    def chat(self, chats: Sequence[Chat], tick: Callable[[], None]) -> Iterator[tuple[int, Completion]]:
        """Each chat's index and completion as they come.

        `tick` is called before anything is sent, and while waiting. If it raises a refusal, the replies that are paid
        for and on their way are handed over first. Anything else that it raises breaks them off.
        """
        with connect(self.base_url) as connection:
            yield from _Batch(self, connection, chats).run(tick)


@dataclass
class _Pending:
    index: int
    chat: Chat
    tries: int = 0
    not_before: float = 0
    lasting: Complaint | None = None
    """Once it has failed too often, its control goes in its place, to show whether the endpoint fails for all."""

    @property
    def to_send(self) -> Chat:
        return self.chat.control(FEWEST_TOKENS) if self.lasting else self.chat


class _Batch:
    """The chats of one call, on their way."""

    def __init__(self, endpoint: Endpoint, connection: Connection, chats: Sequence[Chat]) -> None:
        self.endpoint = endpoint
        self.connection = connection
        self.waiting = deque(_Pending(index, chat) for index, chat in enumerate(chats))
        self.flying: dict[Future[Completion | Complaint], tuple[_Pending, Dialect]] = {}
        self.room = 1
        """One request goes alone at first and after a rate limit, so that a bad key or parameter costs one."""
        self.paused_until = 0.0
        self.limited_since: float | None = None
        self.failures_in_a_row = 0
        self.refusal: Refusal | None = None

    def run(self, tick: Callable[[], None]) -> Iterator[tuple[int, Completion]]:
        try:
            while self.flying or (self.waiting and not self.refusal):
                self._say_delay()
                with self._holding_refusal():
                    tick()
                self._send_what_is_due()

                for future in self._arrivals():
                    pending, dialect = self.flying.pop(future)
                    completion = None
                    with self._holding_refusal():
                        completion = self._receive(pending, dialect, future.result())
                    if completion:
                        yield pending.index, completion
        finally:
            self.endpoint.delay = ""
            for future in self.flying:
                future.cancel()
        if self.refusal:
            raise self.refusal

    @contextlib.contextmanager
    def _holding_refusal(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.refusal = self.refusal or refusal

    def _say_delay(self) -> None:
        left = self.paused_until - time.monotonic()
        self.endpoint.delay = f"Waiting {left:.0f} s for the endpoint's quota" if left >= 1 else ""

    def _send_what_is_due(self) -> None:
        while self.waiting and not self.refusal and len(self.flying) < self.room:
            if time.monotonic() < max(self.paused_until, self.waiting[0].not_before):
                return
            pending = self.waiting.popleft()
            dialect = copy.deepcopy(self.endpoint.dialect)
            future = self.connection.complete(self._body(pending.to_send, dialect), self.endpoint.timeout)
            self.flying[future] = pending, dialect

    def _body(self, chat: Chat, dialect: Dialect) -> dict[str, Any]:
        messages = chat.messages(system_role=dialect.takes_system_role)
        return {"model": self.endpoint.model, "messages": messages, **dialect.parameters(chat.settings)}

    def _arrivals(self) -> set[Future[Completion | Complaint]]:
        if self.flying:
            return wait(self.flying, timeout=TICK_SECONDS, return_when=FIRST_COMPLETED).done
        if self.waiting and not self.refusal:
            due = max(self.paused_until, self.waiting[0].not_before)
            time.sleep(min(TICK_SECONDS, max(0, due - time.monotonic())))
        return set()

    def _receive(self, pending: _Pending, dialect: Dialect, reply: Completion | Complaint) -> Completion | None:
        """The chat's completion, or None if it goes again."""
        if isinstance(reply, Completion):
            self.room, self.limited_since = self.endpoint.concurrency, None
            if pending.lasting:
                return self._fail_alone(pending.lasting)
            self.failures_in_a_row = 0
            return replace(reply, applied=dialect.applied(pending.chat.settings))

        if reply.cause == Cause.FLAGGED:
            return Completion("", "refusal", said=f"The endpoint {reply.said}")
        if reply.cause == Cause.RATE_LIMIT:
            self._pause(reply)
        elif reply.cause == Cause.REJECTED and self._adapt(pending, dialect, reply):
            pass
        elif pending.lasting or reply.cause not in (Cause.REJECTED, Cause.TROUBLE):
            raise Refusal(self._explain(reply))
        else:
            self._count_try(pending, reply)
        self.waiting.appendleft(pending)
        return None

    def _adapt(self, pending: _Pending, dialect: Dialect, complaint: Complaint) -> bool:
        """Whether the next request will differ from the rejected one, which was sent in `dialect`."""
        settings = pending.to_send.settings
        if dialect != self.endpoint.dialect or self.endpoint.dialect.adapt(settings, complaint.detail):
            return True

        limit = settings.get("max_tokens", 0)
        if limit > FEWEST_TOKENS and re.search(r"max_\w*tokens|context length|too large", complaint.detail):
            pending.chat = replace(pending.chat, settings={**settings, "max_tokens": limit * 3 // 4})
            return True
        return False

    def _count_try(self, pending: _Pending, complaint: Complaint) -> None:
        pending.tries += 1
        if complaint.cause == Cause.REJECTED or pending.tries == TRIES:
            pending.lasting = complaint
        if complaint.cause == Cause.TROUBLE:
            backoff = complaint.retry_after or FIRST_BACKOFF * 2 ** (pending.tries - 1)
            pending.not_before = time.monotonic() + min(backoff, 2 * LONGEST_BACKOFF)

    def _pause(self, complaint: Complaint) -> None:
        now = time.monotonic()
        self.limited_since = self.limited_since or now
        waited = now - self.limited_since
        pause = complaint.retry_after or min(max(1, waited), LONGEST_BACKOFF)
        if waited + pause > QUOTA_PATIENCE:
            raise Refusal(f"The quota does not come back soon, so resume later. {self._explain(complaint)}")
        self.room, self.paused_until = 1, max(self.paused_until, now + pause)

    def _fail_alone(self, complaint: Complaint) -> Completion:
        # A rejection is free and at once, while trouble takes tokens and time.
        if complaint.cause == Cause.TROUBLE:
            self.failures_in_a_row += 1
        if self.failures_in_a_row > MOST_FAILURES_IN_A_ROW:
            raise Refusal(f"{self.failures_in_a_row} texts in a row have failed. {self._explain(complaint)}")
        return Completion("", "error", said=f"The endpoint {complaint.said}")

    def _explain(self, complaint: Complaint) -> str:
        url = self.endpoint.base_url
        said = f"{complaint.said.rstrip('.')}."
        if complaint.cause == Cause.KEY and key_for(url):
            return f"{url} refused the API key. Check it, and the model's name. It {said}"
        if complaint.cause == Cause.KEY:
            return (
                f"{url} wants an API key, and none is configured for it. Start whowrote with OPENAI_API_KEY set to "
                f"the key and OPENAI_BASE_URL set to {url}. It {said}"
            )
        if complaint.cause == Cause.CREDIT:
            return f"The account's quota at {url} is spent. Add credit, then resume. It {said}"
        if complaint.cause == Cause.DAILY_QUOTA:
            return f"Today's quota at {url} is spent. Resume tomorrow. It {said}"
        return f"{url} {said}"
