"""The shapes of the Gemini API, as a dialect of the scripted model."""

from collections.abc import Iterator
from typing import Any

from tests.conformance.dialects.wording import pieces, without_asides
from weft_ls.demo.dialect import Reply, document, stream
from weft_ls.demo.messages_api import INPUT_TOKENS, OUTPUT_TOKENS
from weft_ls.demo.steps import Fail, RequestBody, Response, Say, Use, UseAll

_USAGE = {
    "promptTokenCount": INPUT_TOKENS,
    "candidatesTokenCount": OUTPUT_TOKENS,
    "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
}
_STATUSES = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED"}


def serves(path: str) -> bool:
    return path.endswith((":generateContent", ":streamGenerateContent", ":countTokens"))


def lookup(path: str) -> Reply | None:
    return document({"totalTokens": INPUT_TOKENS}) if path.endswith(":countTokens") else None


def is_side_request(request: RequestBody) -> bool:
    return not any(tool.get("functionDeclarations") for tool in request.get("tools") or [])


def typed_texts(request: RequestBody) -> list[str]:
    return [without_asides(part["text"]) for part in _parts_heard(request) if "text" in part]


def everything_heard(request: RequestBody) -> str:
    texts = [part["text"] for part in request.get("systemInstruction", {}).get("parts", [])]
    for part in _parts_heard(request):
        texts += map(str, part.get("functionResponse", {}).get("response", {}).values())
        texts += [part["text"]] if "text" in part else []
    return "\n".join(texts)


def spell(step: Response, request: RequestBody, path: str) -> Reply:
    if isinstance(step, Fail):
        error = {
            "code": step.status,
            "message": step.message,
            "status": _STATUSES.get(step.status, "INTERNAL"),
        }
        return document({"error": error}, step.status, step.headers)
    # Kept with the request, where the other APIs have it.
    model = request["model"] = path.rpartition("/")[2].partition(":")[0]

    def chunk(parts: list[dict[str, Any]], *, last: bool) -> dict[str, Any]:
        candidate = {
            "content": {"role": "model", "parts": parts},
            **({"finishReason": "STOP"} if last else {}),
        }
        return {
            "candidates": [candidate],
            "modelVersion": model,
            **({"usageMetadata": _USAGE} if last else {}),
        }

    parts = list(_parts(step))
    if path.endswith(":generateContent"):
        return document(chunk(parts, last=True))
    return stream([*(chunk([part], last=False) for part in parts[:-1]), chunk(parts[-1:], last=True)])


def _parts_heard(request: RequestBody) -> Iterator[dict[str, Any]]:
    for content in request.get("contents", []):
        if content.get("role") != "model":
            yield from content["parts"]


def _parts(step: Say | Use | UseAll) -> Iterator[dict[str, Any]]:
    if isinstance(step, Say):
        if step.thinking:
            yield {"text": step.thinking, "thought": True}
        yield from ({"text": piece} for piece in pieces(step.text))
        return
    for use in step.uses if isinstance(step, UseAll) else [step]:
        if use.text:
            yield {"text": use.text}
        yield {"functionCall": {"name": use.name, "args": dict(use.input)}}
