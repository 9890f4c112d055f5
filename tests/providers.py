"""Stand-ins for what each provider does, after its docs and reports against other clients.

Each takes `answer`, which stands for the model, and gives what `MockEndpoint.answer` should be.
"""

import json
import time

from tests.endpoints import completion

OPENAI_PARAMETERS = {"model", "messages", "temperature", "top_p", "max_tokens", "reasoning_effort"}


def text_of(reply):
    return reply[1]["choices"][0]["message"]["content"]


def gemini(answer):
    def respond(request):
        unknown = [name for name in request if name in ("seed", "frequency_penalty")]
        message = "\n".join(
            f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.' for name in unknown
        )
        if not unknown and "presence_penalty" in request:
            message = "Penalty is not enabled for models/gemini-2.5-flash"
        if message:
            return 400, [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}]
        return answer(request)

    return respond


def gemini_quota(period, delay):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    details = [{"violations": [violation]}, {"retryDelay": f"{delay}s"}]
    message = "You exceeded your current quota, please check your plan and billing details."
    return 429, [{"error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}}], {}


def mistral(answer):
    known = OPENAI_PARAMETERS | {"random_seed", "frequency_penalty", "presence_penalty"}

    def respond(request):
        problems = [
            {"type": "extra_forbidden", "loc": ["body", name], "msg": "Extra inputs are not permitted", "input": value}
            for name, value in request.items()
            if name not in known
        ]
        if request.get("temperature", 0) > 1.5:
            message = "Input should be less than or equal to 1.5"
            problems.append({"type": "less_than_equal", "loc": ["body", "temperature"], "msg": message})
        if problems:
            return 422, {"object": "error", "message": {"detail": problems}, "type": "invalid_request_error"}

        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm. Maybe human 1."}]}
        return completion([thinking, {"type": "text", "text": text_of(answer(request))}])

    return respond


def openai_reasoning(answer, reasoning=1400):
    def rejection(name, message):
        return 400, {"error": {"message": message, "type": "invalid_request_error", "param": name}}

    def respond(request):
        if "max_tokens" in request:
            advice = "Use 'max_completion_tokens' instead."
            return rejection(
                "max_tokens", f"Unsupported parameter: 'max_tokens' is not supported with this model. {advice}"
            )
        if request.get("temperature", 1) != 1:
            return rejection(
                "temperature", "Unsupported value: 'temperature'. Only the default (1) value is supported."
            )
        for name in ("top_p", "frequency_penalty", "presence_penalty"):
            if name in request:
                return rejection(name, f"Unsupported parameter: '{name}' is not supported with this model.")

        limit = request.get("max_completion_tokens", 100_000)
        status, reply = answer(request) if limit >= reasoning + 160 else completion("", "length")
        written = min(limit, reasoning + 160)
        usage = {"prompt_tokens": 40, "completion_tokens": written, "total_tokens": 40 + written}
        return status, reply | {
            "usage": usage | {"completion_tokens_details": {"reasoning_tokens": min(limit, reasoning)}}
        }

    return respond


def ollama(answer, seen):
    """`seen` gets the token limit that took effect."""

    def respond(request):
        seen.append(request.get("max_tokens"))
        return answer(request)

    return respond


VLLM_LISTING = 200, {"object": "list", "data": [{"id": "mock", "object": "model", "owned_by": "vllm"}]}


def vllm(answer, seen):
    """`seen` gets the sampling that took effect."""
    generation_config = {"temperature": 0.7, "top_p": 0.8, "top_k": 20, "min_p": 0.05, "repetition_penalty": 1.05}

    def respond(request):
        seen.append({name: request.get(name, value) for name, value in generation_config.items()})
        return answer(request)

    return respond


FLAGS = {
    "usage policy": (400, {"error": {"code": "invalid_prompt", "message": "Your prompt violates our usage policy."}}),
    "violence": (
        403,
        {"error": {"code": 403, "message": "Input was flagged", "metadata": {"reasons": ["violence"]}}},
    ),
    "inappropriate content": (
        400,
        {"error": {"code": "data_inspection_failed", "message": "Input data may contain inappropriate content."}},
    ),
}
"""By the provider's words that the researcher should get to see."""

BROKEN = {
    "Upstream broke": lambda: (200, {"error": {"code": 502, "message": "Upstream broke"}}),
    "The model broke off": lambda: completion("AI 5. It began", "error"),
    "Internal error": lambda: (500, {"error": {"message": "Internal error"}}),
    "prompt is too long": lambda: (400, {"error": {"message": "prompt is too long"}}),
    "<html>Bad gateway": lambda: (200, iter([b"<html>Bad gateway"])),
    '{"choices": [{"mess': lambda: (200, iter([b'{"choices": [{"mess'])),
    '{"choices": ["text"]}': lambda: (200, {"choices": ["text"]}),
    '"content": 7': lambda: (200, {"choices": [{"message": {"content": 7}}]}),
}


def dripping(reply, seconds):
    """As a gateway keeps a connection open, with white space."""

    def chunks():
        for _ in range(int(seconds * 20)):
            yield b" "
            time.sleep(0.05)
        yield json.dumps(reply[1]).encode()

    return 200, chunks()
