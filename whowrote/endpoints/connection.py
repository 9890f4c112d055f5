"""Single requests to an OpenAI-compatible endpoint, each with a deadline for its whole reply."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

import anyio
from anyio.from_thread import BlockingPortal, start_blocking_portal

from whowrote.endpoints.addresses import key_for
from whowrote.endpoints.replies import Cause, Complaint, Completion, read_reply
from whowrote.errors import Refusal

if TYPE_CHECKING:
    import openai

LISTING_SECONDS = 5


class Connection:
    """Requests run on an event loop in its own thread, so that one that drips or is cancelled can be broken off."""

    def __init__(self, base_url: str, client: "openai.AsyncOpenAI", portal: BlockingPortal) -> None:
        self.base_url = base_url
        self.client = client
        self.portal = portal

    def complete(self, body: Mapping[str, Any], seconds: float) -> Future[Completion | Complaint]:
        return self.portal.start_task_soon(self._complete, body, seconds)

    def list_models(self) -> dict[str, dict[str, Any]]:
        """Each model's entry, by its name."""
        return self.portal.call(self._list_models)

    async def _complete(self, body: Mapping[str, Any], seconds: float) -> Completion | Complaint:
        import openai

        settings = dict(body)
        model, messages = settings.pop("model"), settings.pop("messages")
        try:
            with anyio.fail_after(seconds):
                raw = await self.client.chat.completions.with_raw_response.create(
                    model=model, messages=messages, extra_body=settings
                )
            response = raw.http_response
        except openai.APIStatusError as error:
            response = error.response
        except (TimeoutError, openai.APITimeoutError):
            return Complaint(Cause.TROUBLE, f"did not answer in time ({seconds:g} seconds)")
        except openai.APIConnectionError:
            return Complaint(Cause.TROUBLE, "cannot be reached, or broke the connection. Check the base URL")
        return read_reply(response.status_code, response.headers, response.text, key_for(self.base_url))

    async def _list_models(self) -> dict[str, dict[str, Any]]:
        import openai

        # Anthropic's list is not part of its OpenAI-compatible layer.
        is_anthropic = self.client.base_url.host == "api.anthropic.com"
        headers = {"x-api-key": self.client.api_key, "anthropic-version": "2023-06-01"} if is_anthropic else {}
        try:
            with anyio.fail_after(LISTING_SECONDS):
                raw = await self.client.models.with_raw_response.list(extra_headers=headers)
            listing = json.loads(raw.http_response.text)
            entries = listing if isinstance(listing, list) else listing["data"]
            return {str(entry["id"]): entry for entry in entries}
        except openai.APIStatusError as error:
            raise Refusal(f"{self.base_url} answered HTTP {error.status_code} when asked for its models.") from None
        except (TimeoutError, openai.APIConnectionError):
            raise Refusal(f"{self.base_url} did not answer when asked for its models.") from None
        except (ValueError, TypeError, KeyError):
            raise Refusal(f"{self.base_url} gives no list of its models.") from None


@contextlib.contextmanager
def connect(base_url: str) -> Iterator[Connection]:
    # The client takes most of a second to import, which every command and page would pay.
    import openai

    client = openai.AsyncOpenAI(
        base_url=base_url,
        api_key=key_for(base_url) or "none",
        timeout=openai.Timeout(None, connect=10),
        max_retries=0,
        # A redirect could take the key to another host.
        http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
    )
    with start_blocking_portal() as portal:
        try:
            yield Connection(base_url, client, portal)
        finally:
            portal.call(client.close)
