"""What the scripted model needs to know of an API in order to serve it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from weft_ls.demo.steps import RequestBody, Response


@dataclass(frozen=True)
class Reply:
    status: int
    content_type: str
    chunks: Iterable[bytes]
    headers: Mapping[str, str] = field(default_factory=dict)


class Dialect(Protocol):
    """A module with these functions is one. A `path` has no query."""

    def serves(self, path: str) -> bool: ...

    def lookup(self, path: str) -> Reply | None:
        """The answer that needs no script, as to a count of tokens or a GET of the models."""

    def is_side_request(self, request: RequestBody) -> bool:
        """A title or a probe, which must not use up a step."""

    def typed_texts(self, request: RequestBody) -> list[str]:
        """What the user wrote, oldest first. Cues are looked for here."""

    def everything_heard(self, request: RequestBody) -> str: ...

    def spell(self, step: Response, request: RequestBody, path: str) -> Reply: ...


def document(body: Mapping[str, Any], status: int = 200, headers: Mapping[str, str] = {}) -> Reply:
    encoded = json.dumps(body).encode()
    return Reply(status, "application/json", [encoded], {"Content-Length": str(len(encoded)), **headers})


def stream(events: Iterable[Mapping[str, Any] | str], headers: Mapping[str, str] = {}) -> Reply:
    """Server-sent events, each named by its `type` if it has one. A string is sent as it is."""
    return Reply(200, "text/event-stream", map(_event, events), headers)


def _event(event: Mapping[str, Any] | str) -> bytes:
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()
