"""Which endpoints the operator set up, and the key of each."""

import os
from urllib.parse import urlsplit

from whowrote.errors import Refusal

OPENAI = "https://api.openai.com/v1"


def check_url(base_url: str) -> None:
    try:
        parts = urlsplit(base_url)
    except ValueError as error:
        raise Refusal(f"The base URL cannot be read: {error}.") from error
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise Refusal(f"The base URL must start with https:// or http://, as {OPENAI} does.")
    if "@" in parts.netloc or parts.query:
        raise Refusal("A base URL is stored, so it cannot hold a password or a key. Keys come from the environment.")


def configured_keys() -> dict[str, str]:
    """Each endpoint that the operator set up, with its key, which is empty if it needs none."""
    keys = {}
    for entry in os.environ.get("WHOWROTE_ENDPOINTS", "").split():
        url, _, variable = entry.partition("=")
        keys[url.rstrip("/")] = os.environ.get(variable, "")

    default_url, default_key = os.environ.get("OPENAI_BASE_URL"), os.environ.get("OPENAI_API_KEY", "")
    if default_url or default_key:
        keys.setdefault((default_url or OPENAI).rstrip("/"), default_key)
    return keys


def key_for(base_url: str) -> str:
    """The key that the operator configured for exactly this endpoint, if any."""
    return configured_keys().get(base_url.rstrip("/"), "")


def trust_if_local(base_url: str) -> None:
    """An operator who names a server on this machine on the command line has configured it."""
    check_url(base_url)
    if urlsplit(base_url).hostname in ("127.0.0.1", "localhost", "::1") and not os.environ.get("OPENAI_BASE_URL"):
        os.environ["OPENAI_BASE_URL"] = base_url
