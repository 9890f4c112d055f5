"""What an endpoint sent back: a completion, or a complaint in any of the providers' shapes."""

import enum
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

Finish = Literal["stop", "length", "refusal", "error"]

LONGEST_QUOTE = 300
FILTERED = ("content_filter", "sensitive", "refusal")
"""Finish reasons. Gemini adds a colon and a category."""
FLAGGED = re.compile(
    r"content_filter|content_policy_violation|invalid_prompt|data_inspection_failed|flagged|moderation|"
    r"prohibited_content|content exists risk",
    re.IGNORECASE,
)
BAD_KEY = re.compile(
    r"invalid_api_key|api_key_invalid|valid api key|api key not valid|incorrect api key", re.IGNORECASE
)
NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.IGNORECASE)
DAILY = re.compile(r"per[ _-]?day", re.IGNORECASE)
DELAY = re.compile(r"(?:retry in|try again in) ([\d.]+) ?s|\"retryDelay\": \"([\d.]+)s", re.IGNORECASE)


@dataclass(frozen=True)
class Completion:
    text: str
    """As it came, with any reasoning that the server left in it."""
    finish: Finish
    """An error is a request that the endpoint would not or could not answer, though it answers others."""
    model: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    """With the reasoning."""
    reasoning_tokens: int = 0
    reasoned_apart: bool = False
    """Whether the server kept reasoning out of the text."""
    said: str = ""
    """The provider's words about a refusal or an error."""
    applied: Mapping[str, Any] = field(default_factory=dict)
    """The settings that it was written with."""


class Cause(enum.Enum):
    KEY = enum.auto()
    CREDIT = enum.auto()
    DAILY_QUOTA = enum.auto()
    RATE_LIMIT = enum.auto()
    NOT_FOUND = enum.auto()
    FLAGGED = enum.auto()
    REJECTED = enum.auto()
    """Something in this request: a parameter, or its length."""
    TROUBLE = enum.auto()
    """It may pass: a server error, a time-out, or a reply that cannot be read."""


@dataclass(frozen=True)
class Complaint:
    cause: Cause
    said: str
    """What completes "The endpoint …", with the provider's own words."""
    detail: str = ""
    """The whole error, in which a rejected parameter is looked for."""
    retry_after: float | None = None


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _UsageDetails(BaseModel):
    reasoning_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    completion_tokens_details: _UsageDetails | None = None


class _Reply(BaseModel):
    """Servers leave out whatever they like."""

    choices: list[_Choice] | None
    model: str | None = None
    usage: _Usage | None = None


def read_reply(status: int, headers: Mapping[str, str], text: str, key: str) -> Completion | Complaint:
    """`key` is kept out of the words of a complaint."""
    try:
        body = json.loads(text)
    except ValueError:
        body = text

    error = _error_in(body)
    if error or status != 200:
        return _complaint(status, headers, error or body, key)
    try:
        return _completion(_Reply.model_validate(body))
    except ValidationError:
        said = f"does not answer like an OpenAI endpoint, whose base URL often ends in /v1: {_quote(text, key)}"
        return Complaint(Cause.TROUBLE, said, retry_after=_retry_after(headers, ""))


def _completion(reply: _Reply) -> Completion:
    choice = reply.choices[0] if reply.choices else _Choice()
    message = choice.message or _Message()
    parts = message.content if isinstance(message.content, list) else [_Part(text=message.content or "")]

    reason = choice.finish_reason or "stop"
    finish: Finish = "length" if reason in ("length", "model_length") else "stop"
    said = message.refusal or (reason if reason.startswith(FILTERED) else "")

    usage = reply.usage or _Usage()
    written = usage.completion_tokens
    reasoning_tokens = (usage.completion_tokens_details or _UsageDetails()).reasoning_tokens or 0
    if usage.total_tokens and usage.prompt_tokens:
        # Gemini counts reasoning in the total alone.
        uncounted = max(0, usage.total_tokens - usage.prompt_tokens - (written or 0))
        written = (written or 0) + uncounted
        if usage.completion_tokens is not None:
            reasoning_tokens = reasoning_tokens or uncounted

    has_thinking_part = any(part.type in ("thinking", "reasoning") for part in parts)
    return Completion(
        text=_storable("".join(part.text for part in parts if part.type == "text")),
        finish="refusal" if said else finish,
        model=_storable(reply.model or ""),
        prompt_tokens=usage.prompt_tokens,
        completion_tokens=written,
        reasoning_tokens=reasoning_tokens,
        reasoned_apart=bool(reasoning_tokens or has_thinking_part or message.reasoning or message.reasoning_content),
        said=_quote(said),
    )


def _error_in(body: Any) -> Any:
    """Gemini wraps its error in a list, and gateways send some with status 200, or inside a choice."""
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return None

    choices = body.get("choices")
    for choice in choices if isinstance(choices, list) else []:
        if isinstance(choice, dict) and (choice.get("error") or choice.get("finish_reason") == "error"):
            return choice.get("error") or body.get("error") or "The model broke off."
    return body.get("error")


def _complaint(status: int, headers: Mapping[str, str], error: Any, key: str) -> Complaint:
    how = "with an error" if status == 200 else f"HTTP {status}"
    code = error.get("code") if isinstance(error, dict) else None
    if status == 200 and isinstance(code, int) and 400 <= code < 600:
        status = code

    detail = json.dumps(error, ensure_ascii=False)
    said = f"answered {how}: {_quote(_words(error), key)}"
    return Complaint(_cause(status, detail), said, detail, _retry_after(headers, detail))


def _cause(status: int, detail: str) -> Cause:
    if status in (200, 400, 403, 422, 451) and FLAGGED.search(detail):
        return Cause.FLAGGED
    if status in (401, 403) or BAD_KEY.search(detail):
        return Cause.KEY
    if status == 402 or NO_CREDIT.search(detail):
        return Cause.CREDIT
    if status == 429 and "Request too large" in detail:
        return Cause.REJECTED
    if status == 429:
        return Cause.DAILY_QUOTA if DAILY.search(detail) else Cause.RATE_LIMIT
    if status in (400, 413, 422):
        return Cause.REJECTED
    if status in (200, 408, 409) or status >= 500:
        return Cause.TROUBLE
    return Cause.NOT_FOUND


def _words(error: Any) -> str:
    if not isinstance(error, dict):
        return str(error)

    words = str(error.get("message") or error.get("detail") or error)
    metadata = error.get("metadata")
    # OpenRouter puts the moderator's reasons, or the words of the provider behind it, beside its own.
    if isinstance(metadata, dict) and (more := metadata.get("reasons") or metadata.get("raw")):
        words += f" ({', '.join(map(str, more)) if isinstance(more, list) else more})"
    return words


def _retry_after(headers: Mapping[str, str], detail: str) -> float | None:
    in_words = DELAY.search(detail)
    candidates = [
        (headers.get("retry-after-ms"), 0.001),
        (headers.get("retry-after"), 1),
        (in_words and (in_words[1] or in_words[2]), 1),
    ]
    for number, unit in candidates:
        if number and re.fullmatch(r"\d+(\.\d+)?", number):
            return float(number) * unit
    return None


def _quote(words: str, key: str = "") -> str:
    if key:
        words = words.replace(key, "…")
    return " ".join(_storable(words).split())[:LONGEST_QUOTE]


def _storable(text: str) -> str:
    """PostgreSQL stores no NUL, and no database the half character in which a cut-off reply can end."""
    return text.replace("\x00", "").encode(errors="ignore").decode()
