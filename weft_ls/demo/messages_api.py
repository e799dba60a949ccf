"""The shapes of the Messages API: reading a request, and spelling a step as a response."""

import json
import re
import uuid
from collections.abc import Iterator
from typing import Any

from weft_ls.demo.dialect import Reply, document, stream
from weft_ls.demo.steps import Fail, RequestBody, Response, Say, Use, UseAll

INPUT_TOKENS = 1000
OUTPUT_TOKENS = 50

_PIECES = 4
_COMPACTION = "CRITICAL: Respond with TEXT ONLY"
_ASIDE = re.compile(r"<(system-reminder|task-notification|weft-note)>(.*?)</\1>", re.DOTALL)
_HOOK_CONTEXT = re.compile(r"\S+ hook additional context:")
_STEERING = re.compile(r"The user sent a new message while you were working:\n(.*)", re.DOTALL)
_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def serves(path: str) -> bool:
    return path in ("/v1/messages", "/v1/messages/count_tokens")


def lookup(path: str) -> Reply | None:
    return document({"input_tokens": INPUT_TOKENS}) if path.endswith("/count_tokens") else None


def spell(step: Response, request: RequestBody, path: str) -> Reply:
    if isinstance(step, Fail):
        return document(error_body(step.status, step.message), step.status, step.headers)
    message = whole_message(step, request["model"])
    return stream(stream_events(message)) if request.get("stream") else document(message)


def is_side_request(request: RequestBody) -> bool:
    """Titles, probes and safety checks are not offered the agent's tools. A compaction may not use them."""
    if not any(tool.get("name") in ("Read", "Edit", "Bash") for tool in request.get("tools") or []):
        return True
    return any(text.lstrip().startswith(_COMPACTION) for text in typed_texts(request)[-1:])


def everything_heard(request: RequestBody) -> str:
    return "\n".join(text for _, text in _texts(request))


def typed_texts(request: RequestBody) -> list[str]:
    """What the user wrote, oldest first. Tool results and reminders are left out: they quote other cards."""
    typed = []
    for spoken_by_user, text in _texts(request):
        if spoken_by_user and not _HOOK_CONTEXT.match(text):
            typed.append(_ASIDE.sub("", text))
        if steering := _STEERING.search(text):
            typed.append(steering[1].partition("</system-reminder>")[0])
    return typed


def error_body(status: int, message: str) -> dict[str, Any]:
    return {"type": "error", "error": {"type": _ERROR_TYPES.get(status, "api_error"), "message": message}}


def whole_message(step: Say | Use | UseAll, model: str) -> dict[str, Any]:
    return {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": list(_blocks(step)),
        "stop_reason": "end_turn" if isinstance(step, Say) else "tool_use",
        "stop_sequence": None,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def stream_events(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    opening: dict[str, Any] = {
        "content": [],
        "stop_reason": None,
        "usage": {**message["usage"], "output_tokens": 0},
    }
    yield {"type": "message_start", "message": {**message, **opening}}
    for index, block in enumerate(message["content"]):
        empty, deltas = _split(block)
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": message["usage"]}
    yield {"type": "message_stop"}


def _texts(request: RequestBody) -> Iterator[tuple[bool, str]]:
    for message in request.get("messages", []):
        if message["role"] == "assistant":
            continue
        for block in _as_blocks(message["content"]):
            if block["type"] == "text":
                yield message["role"] == "user", block["text"]
            elif block["type"] == "tool_result":
                parts = _as_blocks(block.get("content") or [])
                yield from ((False, part["text"]) for part in parts if part["type"] == "text")


def _as_blocks(content: str | list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _blocks(step: Say | Use | UseAll) -> Iterator[dict[str, Any]]:
    if isinstance(step, Say):
        if step.thinking:
            yield {"type": "thinking", "thinking": step.thinking, "signature": "scripted"}
        yield {"type": "text", "text": step.text}
        return
    for use in step.uses if isinstance(step, UseAll) else [step]:
        if use.text:
            yield {"type": "text", "text": use.text}
        call = f"toolu_{uuid.uuid4().hex[:24]}"
        yield {"type": "tool_use", "id": call, "name": use.name, "input": dict(use.input)}


def _split(block: dict[str, Any]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A block as it opens, and the deltas that fill it."""
    kind = block["type"]
    if kind == "tool_use":
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        return {**block, "input": {}}, [delta]
    text = block[kind]
    size = max(1, -(-len(text) // _PIECES))
    deltas = [{"type": f"{kind}_delta", kind: text[at : at + size]} for at in range(0, len(text), size)]
    if kind == "thinking":
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
    return {"type": kind, kind: ""}, deltas
