"""Shows on a card what happens in its conversation outside Weft."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence

from weft_ls.agents.claude import transcripts
from weft_ls.agents.claude.entries import Entry
from weft_ls.agents.claude.open_sessions import OpenSession
from weft_ls.agents.claude.transcripts import Reading, Record
from weft_ls.board.names import title_of, visible
from weft_ls.board.record import CardRecord
from weft_ls.board.status_line import split_status
from weft_ls.protocol.cards import Elsewhere
from weft_ls.threads import Threads
from weft_ls.threads.recorder import NOT_KEPT
from weft_ls.workspace.conversations import Followed
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.transcript import timestamp
from weft_ls.workspace.workspace import Workspace

_RECORDS_AT_ONCE = 25
_REASON_CHARACTERS = 60
_ABRIDGED = "Part of this long conversation is not shown here. The agent still has it."
_UNREADABLE = "The rest of this conversation cannot be read: Claude Code's transcript of it is gone."


class Mirror:
    def __init__(self, workspace: Workspace, threads: Threads) -> None:
        self._workspace = workspace
        self._conversations = workspace.conversations
        self._threads = threads
        self._locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    def followed(self, card: int) -> Followed | None:
        """A card that was copied, rewound or handed over has left its conversation."""
        followed = self._conversations.of(card)
        if followed is None:
            return None
        memory = self._workspace.cards.get(card).memory
        if memory.get("session") == followed.session and not memory.get("fork"):
            return followed
        with self._workspace.cards.changing(card, durable=False) as record:
            record.elsewhere = None
            self._conversations.pass_over(followed.session)
            self._end_calls(record)
            self._workspace.outsiders.announce()
        return None

    def follow_own(self, card: int, session: str, home: str, file: str) -> None:
        """Begin to follow a conversation that so far only Weft's agent has worked in."""
        if self.followed(card) is None and not self._workspace.cards.get(card).memory.get("fork"):
            own = Followed(session=session, card=card, home=home, file=file, shared=True, theirs=False)
            self._conversations.save(own)
            self._workspace.outsiders.announce()

    async def catch_up(self, card: int, *, as_turn_begins: bool = False) -> None:
        """A thread is read only when it is first wanted, or has grown."""
        if self.followed(card) is None:
            return
        async with self._locks[card]:
            followed = self.followed(card)
            if followed is None or (self._is_in_turn(card) and not as_turn_begins):
                return
            file, reading = await asyncio.to_thread(_read, followed)
            if reading and reading.abridged and not followed.shared and self.followed(card):
                self._workspace.transcript.add(card, "note", _ABRIDGED)
            records = reading.records if reading else []
            for start in range(0, len(records), _RECORDS_AT_ONCE):
                self.write(card, records[start : start + _RECORDS_AT_ONCE])
                await asyncio.sleep(0)
            self._finish(card, file, reading)
        if any(record.message for record in records):
            await self._cool(card, as_turn_begins)

    async def show_presence(self, card: int, session: OpenSession | None) -> None:
        self.note_presence(card, session)
        if session and self.followed(card):
            await self._cool(card, as_turn_begins=False)

    def note_presence(self, card: int, session: OpenSession | None) -> None:
        elsewhere = _elsewhere(session) if session and self.followed(card) else None
        record = self._workspace.cards.find(card)
        if record is None or record.elsewhere == elsewhere:
            return
        with self._workspace.cards.changing(card, durable=False) as record:
            record.elsewhere = elsewhere
            record.archived &= not record.working_elsewhere
            self._end_calls(record)

    def write(self, card: int, records: Sequence[Record]) -> None:
        """With the offset, so that no line is shown twice."""
        if (followed := self.followed(card)) is None:
            return
        with self._workspace.cards.changing(card, durable=False) as record:
            for each in records:
                for entry in each.entries:
                    self._write(record, followed, entry, timestamp(each.at or time.time()))
                if each.message:
                    record.memory = record.memory | {"last_entry": each.message}
                    followed.theirs = True
                if each.message and each.entries and each.end > followed.known and not record.active:
                    record.state, record.rests_in, record.moved_at = "finished", "review", time.time()
                    record.problem = record.stage = record.remaining = None
                    record.unread, record.archived = True, False
                followed.offset = each.end
            self._conversations.save(followed)

    def _write(self, record: CardRecord, followed: Followed, entry: Entry, at: str) -> None:
        transcript = self._workspace.transcript
        if entry.kind == "prompt" and not record.active:
            record.turn += 1
            self._workspace.reviews.keep_memory(record.id, record.turn, _at_last_entry(record))
        common = {"at": at, "turn": record.turn - (record.state == "working")}
        match entry.kind:
            case "prompt" | "steering":
                transcript.add(record.id, "user", entry.text, images=entry.images or None, **common)
            case "text" | "thinking" | "note" if text := split_status(entry.text)[0]:
                transcript.add(record.id, entry.kind, text, **common)
            case "call" if call := entry.call:
                call = call.model_copy(update={"input": None}) if is_secret(call.path or "") else call
                followed.calls[entry.key] = transcript.add(
                    record.id, "tool", entry.text, call=call, **common
                ).id
            case "result" if entry.key in followed.calls:
                self._end_call(followed.calls.pop(entry.key), entry)
            case "name" if record.title == followed.title:
                record.title = followed.title = title_of(entry.text)
                record.named = True
            case "title" if record.title == followed.title and not record.named:
                record.title = followed.title = title_of(entry.text)

    def _end_call(self, item_id: int, entry: Entry) -> None:
        for item in self._workspace.transcript.read([item_id]):
            if item.call and entry.call:
                ending = entry.call.model_dump(include={"status", "output", "diff"})
                if is_secret(item.call.path or ""):
                    ending |= {"output": NOT_KEPT, "diff": None}
                call = item.call.model_copy(update=ending)
                self._workspace.transcript.change(item_id, call=call, images=entry.images or None)

    def _finish(self, card: int, file: str, reading: Reading | None) -> None:
        if (before := self.followed(card)) is None:
            return
        followed = before.model_copy(update={"file": file})
        with self._workspace.store.transaction(durable=False):
            if reading:
                followed.offset, followed.known = reading.end, reading.size
                if not followed.shared or any(record.message for record in reading.records):
                    followed.changed_at = reading.changed_at
            elif followed.offset < followed.known:
                followed.known = followed.offset
                self._workspace.transcript.add(card, "note", _UNREADABLE)
            if followed != before:
                self._conversations.save(followed)
                self._end_calls(self._workspace.cards.get(card))

    def _end_calls(self, record: CardRecord) -> None:
        """A result that comes after all still replaces this."""
        if record.elsewhere is None and not record.active:
            self._workspace.transcript.finish_turn(record.id)

    def _is_in_turn(self, card: int) -> bool:
        record = self._workspace.cards.find(card)
        return record is not None and record.state == "working"

    async def _cool(self, card: int, as_turn_begins: bool) -> None:
        """A warm agent would answer from the conversation as it last saw it."""
        if as_turn_begins or not self._is_in_turn(card):
            await self._threads.cool(card)


def _read(followed: Followed) -> tuple[str, Reading | None]:
    """Claude Code moves a transcript when its conversation changes folder."""
    try:
        return followed.file, transcripts.read_on(followed.file, followed.offset, skip_wefts=followed.shared)
    except OSError:
        file = transcripts.find_transcript(followed.home, followed.session)
        if file in (None, followed.file):
            return followed.file, None
        return _read(followed.model_copy(update={"file": file}))


def _at_last_entry(record: CardRecord) -> dict[str, object]:
    """Before its first message there is no conversation to rewind to."""
    return record.memory if record.memory.get("last_entry") else {}


def _elsewhere(session: OpenSession) -> Elsewhere:
    pid, reason = session.process.pid, visible((session.waits_for or "")[:_REASON_CHARACTERS])
    place = f"in Claude Code outside Weft (pid {pid})"
    texts = {
        "busy": f"Working {place}",
        "waiting": f"Waits for you {place}" + (f": {reason}" if reason else ""),
        "idle": f"Open {place}",
    }
    return Elsewhere(status=session.status, pid=pid, text=texts[session.status])
