"""OpenAI's Responses API, as Codex speaks it.

A `Use` whose input is `{RAW: text}` calls a freeform tool, and one named `NAMESPACE.NAME` a namespaced one.
"""

import json
import re
import uuid

from weft_ls.demo.dialect import document, stream
from weft_ls.demo.messages_api import INPUT_TOKENS, OUTPUT_TOKENS
from weft_ls.demo.steps import Fail, Say, UseAll

RAW = "raw text"

_PIECES = 4
_ASIDE = re.compile(r"<(weft-note|environment_context|subagent_notification)>.*?</\1>", re.DOTALL)


def serves(path):
    return path.endswith("/responses")


def lookup(path):
    return None


def is_side_request(request):
    return False


def typed_texts(request):
    typed = [
        item for item in request["input"] if item.get("role") == "user" or item["type"] == "agent_message"
    ]
    return [_ASIDE.sub("", text) for item in typed for text in _texts(item)]


def everything_heard(request):
    heard = [item for item in request["input"] if item.get("role") != "assistant"]
    return "\n".join(text for item in heard for text in _texts(item))


def spell(step, request, path):
    if isinstance(step, Fail):
        # A message that is a JSON object is the error itself, for those that carry more than words.
        error = json.loads(step.message) if step.message.startswith("{") else {"message": step.message}
        return document({"error": error}, step.status, step.headers)
    return stream(_events(step))


def _texts(item):
    parts = item.get("content") or item.get("output") or []
    return (
        [parts]
        if isinstance(parts, str)
        else [part.get("text") or part.get("encrypted_content", "") for part in parts]
    )


def _events(step):
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    yield {"type": "response.created", "response": response}
    if isinstance(step, Say):
        if step.thinking:
            yield from _thinking(step.thinking)
        yield from _speech(step.text)
    else:
        for use in step.uses if isinstance(step, UseAll) else [step]:
            if use.text:
                yield from _speech(use.text)
            yield {"type": "response.output_item.done", "item": _call(use)}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = INPUT_TOKENS + OUTPUT_TOKENS
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def _thinking(text):
    item = {"type": "reasoning", "id": f"rs_{uuid.uuid4().hex}", "summary": []}
    yield {"type": "response.output_item.added", "item": item}
    for piece in _pieces(text):
        yield {"type": "response.reasoning_summary_text.delta", "summary_index": 0, "delta": piece}
    summary = [{"type": "summary_text", "text": text}]
    yield {"type": "response.output_item.done", "item": {**item, "summary": summary}}


def _speech(text):
    item = {"type": "message", "role": "assistant", "id": f"msg_{uuid.uuid4().hex}", "content": []}
    yield {"type": "response.output_item.added", "item": item}
    for piece in _pieces(text):
        yield {"type": "response.output_text.delta", "delta": piece}
    content = [{"type": "output_text", "text": text}]
    yield {"type": "response.output_item.done", "item": {**item, "content": content}}


def _call(use):
    namespace, _, name = use.name.rpartition(".")
    call = {"call_id": f"call_{uuid.uuid4().hex[:24]}", "name": name}
    call |= {"namespace": namespace} if namespace else {}
    if RAW in use.input:
        return {"type": "custom_tool_call", **call, "input": use.input[RAW]}
    return {"type": "function_call", **call, "arguments": json.dumps(dict(use.input))}


def _pieces(text):
    size = max(1, -(-len(text) // _PIECES))
    return [text[at : at + size] for at in range(0, len(text), size)]
