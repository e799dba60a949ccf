"""What a script can make the model do in answer to one request."""

import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

RequestBody: TypeAlias = dict[str, Any]

_HANG_UP_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Say:
    """Speak and end the turn."""

    text: str
    thinking: str | None = None
    halfway: "Pause | None" = None
    """Holds the stream back after the piece in which the text begins."""


@dataclass(frozen=True)
class Use:
    """Call one tool, after saying `text`."""

    name: str
    input: Mapping[str, Any]
    text: str | None = None


class UseAll:
    """Call several tools in one response."""

    def __init__(self, *uses: Use) -> None:
        self.uses = uses


@dataclass(frozen=True)
class Fail:
    """Answer with an HTTP error."""

    status: int
    message: str = "The scripted model failed."
    headers: Mapping[str, str] = field(default_factory=dict)


class Pause:
    """Hold the response until `release`, then serve the next step."""

    def __init__(self) -> None:
        self.reached = threading.Event()
        self.released = threading.Event()

    def release(self) -> None:
        self.released.set()

    def hold(self, hung_up: Callable[[], bool]) -> bool:
        """Blocks. Returns whether the client is still there."""
        self.reached.set()
        while not self.released.wait(_HANG_UP_POLL_SECONDS):
            if hung_up():
                return False
        return not hung_up()


Response: TypeAlias = Say | Use | UseAll | Fail
Step: TypeAlias = "Response | Pause | Callable[[RequestBody], Step]"


def edit(path: str | os.PathLike[str], old: str, new: str, *, replace_all: bool = False) -> Use:
    change = {"old_string": old, "new_string": new, "replace_all": replace_all}
    return Use("Edit", {"file_path": os.fspath(path), **change})


def write(path: str | os.PathLike[str], content: str) -> Use:
    return Use("Write", {"file_path": os.fspath(path), "content": content})


def read(path: str | os.PathLike[str]) -> Use:
    return Use("Read", {"file_path": os.fspath(path)})


def bash(command: str, *, background: bool = False, **more: Any) -> Use:
    """`more` is further input for the tool, such as `description` or `timeout`."""
    return Use("Bash", {"command": command, **({"run_in_background": True} if background else {}), **more})
