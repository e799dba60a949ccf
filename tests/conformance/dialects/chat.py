"""The shapes of OpenAI's Chat Completions API, as a dialect of the scripted model."""

import json
import uuid
from collections.abc import Iterator
from typing import Any

from tests.conformance.dialects.wording import pieces, without_asides
from weft_ls.demo.dialect import Reply, document, stream
from weft_ls.demo.messages_api import INPUT_TOKENS, OUTPUT_TOKENS
from weft_ls.demo.steps import Fail, RequestBody, Response, Say, Use, UseAll

MODELS = ("gpt-4o", "gpt-4o-mini", "gpt-5")
"""Agents know their prices. OpenCode gives the last a tool for patches in place of its editing tools."""

_USAGE = {
    "prompt_tokens": INPUT_TOKENS,
    "completion_tokens": OUTPUT_TOKENS,
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}


def serves(path: str) -> bool:
    return path.endswith(("/chat/completions", "/v1/models"))


def lookup(path: str) -> Reply | None:
    listing = {"object": "list", "data": [{"id": name, "object": "model"} for name in MODELS]}
    return document(listing) if path.endswith("/models") else None


def is_side_request(request: RequestBody) -> bool:
    return not request.get("tools")


def typed_texts(request: RequestBody) -> list[str]:
    """Line by line, since Goose joins a message that got no answer to the next."""
    typed = [without_asides(text) for role, text in _texts(request) if role == "user"]
    return [line for text in typed for line in text.splitlines()]


def everything_heard(request: RequestBody) -> str:
    return "\n".join(text for role, text in _texts(request) if role != "assistant")


def spell(step: Response, request: RequestBody, path: str) -> Reply:
    if isinstance(step, Fail):
        return document({"error": {"message": step.message, "code": step.status}}, step.status, step.headers)
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": 0, "model": request["model"]}
    reason = "stop" if isinstance(step, Say) else "tool_calls"
    if not request.get("stream"):
        choice = {"index": 0, "message": _message(step), "finish_reason": reason}
        return document({**head, "object": "chat.completion", "choices": [choice], "usage": _USAGE})
    head["object"] = "chat.completion.chunk"
    chunks = [{**head, "choices": [{"index": 0, "delta": delta}]} for delta in _deltas(_message(step))]
    last = {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": _USAGE}
    return stream([*chunks, last, "[DONE]"])


def _texts(request: RequestBody) -> Iterator[tuple[str, str]]:
    for message in request.get("messages", []):
        content = message.get("content") or []
        parts = [{"text": content}] if isinstance(content, str) else content
        yield from ((message["role"], part["text"]) for part in parts if "text" in part)


def _message(step: Say | Use | UseAll) -> dict[str, Any]:
    if isinstance(step, Say):
        return {"role": "assistant", "content": step.text, "reasoning_content": step.thinking}
    uses = step.uses if isinstance(step, UseAll) else [step]
    calls = [
        {
            "index": index,
            "id": f"call_{uuid.uuid4().hex[:24]}",
            "type": "function",
            "function": {"name": use.name, "arguments": json.dumps(dict(use.input))},
        }
        for index, use in enumerate(uses)
    ]
    return {"role": "assistant", "content": "".join(use.text or "" for use in uses), "tool_calls": calls}


def _deltas(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield {"role": "assistant"}
    for field in ("reasoning_content", "content"):
        yield from ({field: piece} for piece in pieces(message.get(field) or ""))
    yield from ({"tool_calls": [call]} for call in message.get("tool_calls", []))
