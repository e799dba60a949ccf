"""The stored cards."""

import contextlib
import functools
import time
from collections.abc import Iterator

from weft_ls.board.record import COLUMNS, CardRecord
from weft_ls.protocol.cards import Column, State
from weft_ls.protocol.errors import Misuse
from weft_ls.protocol.messages import BoardParams
from weft_ls.system.store import Store
from weft_ls.workspace.events import Events

_Condition = tuple[str, list[object]]

_CARD_KEY = "card:"
_RECORD = "SELECT record FROM cards WHERE id = ?"
_NO_LANE = -1
_LEAST_GAP = 2**-20
_ROOMY_GAP = 2**-6

_shared_record = functools.lru_cache(maxsize=8)(CardRecord.model_validate_json)


def holder_key(card: int) -> str:
    """How the claim rules and the ledger name a card."""
    return f"{_CARD_KEY}{card}"


def card_of(key: str) -> int | None:
    return int(key.removeprefix(_CARD_KEY)) if key.startswith(_CARD_KEY) else None


class Cards:
    def __init__(self, store: Store, events: Events) -> None:
        self._store = store
        self._events = events

    def add(self, record: CardRecord) -> int:
        with self._store.transaction():
            record.position = self.end_of_backlog()
            record.id = self._store.write("INSERT INTO cards DEFAULT VALUES")
            self._save(record)
        return record.id

    def find(self, card: int) -> CardRecord | None:
        stored = self._store.value(_RECORD, card)
        return CardRecord.model_validate_json(stored) if stored else None

    def get(self, card: int) -> CardRecord:
        return CardRecord.model_validate_json(self._stored(card))

    def peek(self, card: int) -> CardRecord:
        """As `get`, for the many looks at one card in each tool call. The record is shared: only read it."""
        return _shared_record(self._stored(card))

    @contextlib.contextmanager
    def changing(self, card: int, *, durable: bool = True) -> Iterator[CardRecord]:
        """Stores the record as the block leaves it. Do not nest two of these for one card."""
        with self._store.transaction(durable=durable):
            record = self.get(card)
            yield record
            record.updated_at = time.time()
            self._save(record)

    def touch(self, card: int) -> None:
        """Something that the card shows has changed outside its record."""
        if record := self.find(card):
            with self._store.transaction(durable=False):
                self._save(record)

    def delete(self, card: int) -> None:
        with self._store.transaction():
            if self._store.value("SELECT 1 FROM spend WHERE card = ?", card) and (record := self.find(card)):
                self._store.write("INSERT INTO deleted_cards VALUES (?, ?)", card, record.title)
            if (record := self.find(card)) and self.column(record) == "done":
                self._store.write("UPDATE plan_tasks SET done = 1 WHERE card = ?", card)
            self._store.write("DELETE FROM cards WHERE id = ?", card)
            self._store.write("DELETE FROM inbox WHERE holder = ?", holder_key(card))
            self._events.publish("card", card)
            self._redraw_dependants(card)

    def dependants(self, card: int) -> list[int]:
        return self._store.values(
            "SELECT cards.id FROM cards, json_each(after) "
            "WHERE after IS NOT NULL AND instr(after, ?1) AND value = ?1",
            card,
        )

    def column(self, record: CardRecord) -> Column:
        # A prompt that does not hold a turn up still needs the person once that turn is over.
        asking = self._store.value(
            "SELECT 1 FROM prompts WHERE card = ? AND (blocking OR NOT ?)", record.id, record.active
        )
        return record.column(asking=bool(asking))

    def in_state(self, state: State) -> list[int]:
        """Longest in that state first."""
        return self._store.values("SELECT id FROM cards WHERE state = ? ORDER BY moved_at, id", state)

    def inside(self, folder: str) -> list[CardRecord]:
        """Those that run in the folder, or below it."""
        stored = self._store.values(
            "SELECT record FROM cards WHERE instr(json_extract(record, '$.folder') || '/', ?) = 1",
            f"{folder}/",
        )
        return list(map(CardRecord.model_validate_json, stored))

    def in_column(self, column: Column, *, moved_before: float = float("inf")) -> list[int]:
        return self._store.values(
            "SELECT id FROM cards WHERE archived = 0 AND lane = ? AND moved_at < ? ORDER BY place, id",
            COLUMNS.index(column),
            moved_before,
        )

    def is_in(self, card: int, column: Column) -> bool:
        query = "SELECT 1 FROM cards WHERE id = ? AND archived = 0 AND lane = ?"
        return bool(self._store.value(query, card, COLUMNS.index(column)))

    def off_the_board(self) -> int | None:
        """The copilot's thread."""
        return self._store.value("SELECT id FROM cards WHERE archived = 0 AND lane = ?", _NO_LANE) or None

    def end_of_backlog(self) -> float:
        last = self._store.value("SELECT max(place) FROM cards WHERE archived = 0 AND lane = 0")
        return float(last or 0) + 1

    def room_before(self, anchor: CardRecord, card: int) -> float:
        """A place in Backlog for `card`. Where halving has used up the gap, the cards in front spread out."""
        crowd: list[int] = []
        last, gap = (anchor.position, anchor.id), 1.0
        while earlier := self._store.rows(
            "SELECT place, id FROM cards WHERE archived = 0 AND lane = 0 AND (place, id) < (?, ?) "
            "AND id != ? ORDER BY place DESC, id DESC LIMIT 1",
            *last,
            card,
        ):
            last = earlier[0]
            share = (anchor.position - last[0]) / (len(crowd) + 2)
            if share >= (_ROOMY_GAP if crowd else _LEAST_GAP):
                gap = share
                break
            crowd.append(last[1])
        for steps, other in enumerate(crowd, 2):
            with self.changing(other) as record:
                record.position = anchor.position - steps * gap
        return anchor.position - gap

    def page(self, query: BoardParams) -> tuple[list[CardRecord], str | None]:
        conditions: list[_Condition] = [("archived = ?", [query.archived]), _start_of(query)]
        if query.starred:
            conditions.append(("json_extract(record, '$.starred')", []))
        if query.tag:
            conditions.append(("? IN (SELECT value FROM json_each(record, '$.tags'))", [query.tag]))
        in_messages = "EXISTS (SELECT 1 FROM items WHERE card = cards.id AND instr(items.words, ?))"
        for word in (query.search or "").casefold().split():
            conditions.append((f"(instr(words, ?) OR {in_messages})", [word, word]))

        rows = self._store.rows(
            f"SELECT lane, place, id, record FROM cards WHERE {' AND '.join(sql for sql, _ in conditions)} "
            "ORDER BY lane, place, id LIMIT ?",
            *(value for _, values in conditions for value in values),
            query.limit + 1,
        )
        cursor = ":".join(map(repr, rows[query.limit - 1][:3])) if len(rows) > query.limit else None
        return [CardRecord.model_validate_json(row[3]) for row in rows[: query.limit]], cursor

    def _stored(self, card: int) -> str:
        stored: str | None = self._store.value(_RECORD, card)
        if not stored:
            raise Misuse(f"There is no card {card}. `weft board` lists the cards.")
        return stored

    def _redraw_dependants(self, card: int) -> None:
        for dependant in self.dependants(card):
            self._events.publish("card", dependant)

    def _save(self, record: CardRecord) -> None:
        column = self.column(record)
        lane = _NO_LANE if record.copilot else COLUMNS.index(column)
        record.awaiting = record.awaiting and column == "backlog" and not record.archived
        before = self._store.rows("SELECT archived, lane, state FROM cards WHERE id = ?", record.id)
        if before != [(record.archived, lane, record.state)]:
            self._redraw_dependants(record.id)
        self._store.write(
            "UPDATE cards SET archived = ?, lane = ?, place = ?, state = ?, moved_at = ?, words = ?, "
            "after = ?, awaiting = ?, record = ? WHERE id = ?",
            record.archived,
            lane,
            record.order(column),
            record.state,
            record.moved_at,
            " ".join([record.title, *record.tags]).casefold(),
            str(record.after) if record.after else None,
            record.awaiting,
            record.model_dump_json(exclude_defaults=True),
            record.id,
        )
        self._events.publish("card", record.id)


def _start_of(query: BoardParams) -> _Condition:
    """One bound only. Given two, SQLite may seek by the looser and read every card up to the page."""
    after = None if query.cursor is None else _read_cursor(query.cursor)
    if query.column is None:
        return ("(lane, place, id) > (?, ?, ?) AND +lane >= 0", [*after]) if after else ("lane >= 0", [])
    lane = COLUMNS.index(query.column)
    if after is None or after[0] < lane:
        return "lane = ?", [lane]
    return ("lane = ? AND (place, id) > (?, ?)", [*after]) if after[0] == lane else ("FALSE", [])


def _read_cursor(cursor: str) -> list[float]:
    try:
        lane, place, card = map(float, cursor.split(":"))
    except ValueError:
        raise Misuse("That is not a cursor of the board. Pass the `next` of an earlier page.") from None
    return [lane, place, card]
