"""When a message is safe in the agent's own transcript, and with it the conversation can be resumed.

The transcript is written a moment after the model is asked, and no frame says when, so it is read.
"""

import asyncio
from pathlib import Path

from weft_ls.agents.claude.frames import Frame
from weft_ls.agents.claude.link import Link
from weft_ls.protocol.agent_events import Received

_POLL_SECONDS = 0.03
_POLLS = 100


class Receipts:
    def __init__(self, link: Link, config_folder: Path) -> None:
        self._link = link
        self._projects = config_folder / "projects"
        self._session: str | None = None
        self._transcript: Path | None = None
        self._read_bytes = 0
        self._last_entry: str | None = None
        self._sent: set[str] = set()
        self._asked: list[str] = []
        self._watching: asyncio.Task[None] | None = None

    def expect(self, message: str) -> None:
        self._sent.add(message)

    def observe(self, frame: Frame) -> None:
        match frame:
            case {"subtype": "init", "session_id": session} if session != self._session:
                self.stop()
                self._session, self._transcript, self._read_bytes = session, None, 0
            case {"subtype": "status", "status": "requesting", "user_message_uuids": list(messages)}:
                self._asked += [key for key in messages if key in self._sent and key not in self._asked]
                if self._asked and (self._watching is None or self._watching.done()):
                    self._watching = asyncio.create_task(self._watch())
            case {"type": "assistant" | "user", "uuid": str(entry), "parent_tool_use_id": None}:
                self._last_entry = entry
            case {"type": "result"} if self._last_entry and not self._link.memory.fork:
                self._link.remember(last_entry=self._last_entry)
            case {"type": "command_lifecycle", "command_uuid": message, "state": state}:
                if state == "completed" or (state == "cancelled" and message in self._asked):
                    self._confirm(message)
                elif state not in ("queued", "started"):
                    self._sent.discard(message)

    def stop(self) -> None:
        if self._watching:
            self._watching.cancel()
            self._watching = None

    def _confirm(self, message: str) -> None:
        """The transcript is written in order, so those that the model was given before it are safe too."""
        count = self._asked.index(message) + 1 if message in self._asked else 0
        safe, self._asked = self._asked[:count] or [message], self._asked[count:]
        for key in filter(self._sent.__contains__, safe):
            self._sent.remove(key)
            self._link.remember(session=self._session or self._link.memory.session, fork=False)
            self._link.report(Received(key))

    async def _watch(self) -> None:
        for _ in range(_POLLS):
            await asyncio.sleep(_POLL_SECONDS)
            if not self._asked:
                return
            written = await asyncio.to_thread(self._read_on)
            # A message that steered a running turn is recorded under `source_uuid`.
            for message in [key for key in self._asked if f'uuid":"{key}"'.encode() in written]:
                self._confirm(message)

    def _read_on(self) -> bytes:
        """The whole lines added since the last reading."""
        try:
            self._transcript = self._transcript or next(self._projects.glob(f"*/{self._session}.jsonl"))
            with self._transcript.open("rb") as transcript:
                transcript.seek(self._read_bytes)
                added = transcript.read()
        except (StopIteration, OSError):
            return b""
        self._read_bytes += added.rfind(b"\n") + 1
        return added
