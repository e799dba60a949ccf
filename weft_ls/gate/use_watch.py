"""Finds the uses of others' changes in each holder's own lines, tells the holder, and marks them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from weft_ls.authorship import UNKNOWN, Hunk
from weft_ls.claims import File
from weft_ls.gate.busy_holders import BusyHolders
from weft_ls.gate.interface_changes import InterfaceChanges
from weft_ls.gate.notices import Notices
from weft_ls.protocol.claims import Mark, Origin
from weft_ls.references.changes import Change
from weft_ls.references.dialects import dialect_of
from weft_ls.references.findings import Use, mentions, occurrences
from weft_ls.references.wording import symbol_of, what_happened
from weft_ls.symbols import WHOLE_FILE, Outline, decode
from weft_ls.symbols.text import split_lines
from weft_ls.system import analyses
from weft_ls.system.worker import Worker
from weft_ls.workspace.phrases import listed, sentence
from weft_ls.workspace.workspace import Workspace

_IMPORTING = frozenset({"import", "require"})


@dataclass(frozen=True)
class _Marked:
    """Holds no line number, so that it stays the same while edits move it."""

    change: Change
    broken: bool
    symbol: str
    word: str
    occurrence: int


class UseWatch:
    def __init__(
        self,
        workspace: Workspace,
        notices: Notices,
        busy: BusyHolders,
        changes: InterfaceChanges,
        worker: Worker,
    ) -> None:
        self._workspace = workspace
        self._notices = notices
        self._busy = busy
        self._changes = changes
        self._worker = worker
        self._disturbed: set[File] = set()
        self._current: File | None = None
        self._marked: dict[File, list[_Marked]] = {}
        self._words: dict[File, tuple[set[str], frozenset[str]]] = {}
        """Each file's authors, and the words by which they could reach another's change from there."""
        self._told: dict[str, dict[tuple[File, Change], set[str]]] = defaultdict(dict)
        """For each busy holder, the text of its uses of a change at the time when it was first told."""
        self._told_broken: dict[str, set[tuple[File, Change]]] = defaultdict(set)

    @property
    def is_behind(self) -> bool:
        return bool(self._disturbed)

    def is_behind_on(self, files: set[File]) -> bool:
        return self._current in files or not self._disturbed.isdisjoint(files)

    def disturb(self, *files: File) -> None:
        for file in files:
            self._words.pop(file, None)
            if self.may_mark(file):
                self._disturbed.add(file)

    def may_mark(self, file: File) -> bool:
        return file in self._marked or bool(self._changes.around(file))

    def disturb_around(self, source: File) -> None:
        self._words.clear()
        files = self._busy.changed_files(source.tree) | self._marked.keys()
        self.disturb(*(file for file in files if dialect_of(file.path) is dialect_of(source.path)))

    def body_edited(self, holder: str, file: File, body: list[str]) -> None:
        authors, words = self._words.get(file, (set(), frozenset()))
        if holder not in authors or file in self._marked or mentions(words | _IMPORTING, "\n".join(body)):
            self.disturb(file)

    def end_turn(self, holder: str) -> None:
        self._told_broken.pop(holder, None)
        self.disturb(*(file for file, _ in self._told.pop(holder, ())))

    def marked_files(self) -> set[File]:
        return set(self._marked)

    def marked_changes(self) -> set[tuple[File, str]]:
        return {
            (File(file.tree, each.change.path), each.change.name)
            for file, marked in self._marked.items()
            for each in marked
        }

    def marks(self, file: File) -> list[Mark]:
        marks = []
        for each in self._marked.get(file, ()):
            if holder := self._workspace.holders.get(each.change.holder):
                news = self._news(each.change)
                message = f"{news} {'This use no longer fits.' if each.broken else 'Check this use.'}"
                origin = Origin(File(file.tree, each.change.path).location, symbol_of(each.change), news)
                uses = ((each.word, each.occurrence),)
                marks.append(Mark(each.symbol, "warning", holder, "", message, uses=uses, origin=origin))
        return marks

    async def look_at_next(self) -> None:
        """Files that an agent may be waiting for come first."""
        file = next((file for file in self._disturbed if self._busy.of(file)), next(iter(self._disturbed)))
        self._disturbed.discard(file)
        self._current = file
        try:
            self._show(file, await self._look_at(file))
        finally:
            self._current = None

    async def _look_at(self, file: File) -> list[_Marked]:
        changes = self._changes.around(file)
        content, all_hunks = await self._workspace.resting.hunks(file) if changes else (None, ())
        authors = self._workspace.resting.standing(file).keys() - {UNKNOWN}
        hunks = [hunk for hunk in all_hunks if hunk.author in authors and hunk.new_end > hunk.new_start]
        authors = {hunk.author for hunk in hunks}
        changes = [change for change in changes if authors - {change.holder}]
        if not (content and changes):
            self._words[file] = authors, frozenset()
            return []
        text, spans = decode(content), [range(hunk.new_start, hunk.new_end) for hunk in hunks]
        outline = await self._workspace.parser.outline(file.path, text)
        if outline.parsed and not outline.valid and file in self._marked:
            # Halfway through an edit, its uses cannot be told.
            return [each for each in self._marked[file] if each.change in changes]
        survey = await self._worker.call(analyses.survey, file.tree, file.path, text, spans, changes)
        self._words[file] = authors, survey.words
        lines = split_lines(text)
        by_holder: dict[tuple[str, Change], list[Use]] = defaultdict(list)
        for use in survey.uses:
            for holder in _authors_of(use, hunks):
                by_holder[holder, use.change].append(use)
        shown = [
            use for (holder, _), uses in by_holder.items() for use in self._heed(holder, file, uses, lines)
        ]
        return [_marked(use, outline, lines) for use in dict.fromkeys(shown)]

    def _heed(self, holder: str, file: File, uses: list[Use], lines: list[str]) -> list[Use]:
        """Tell one holder of its uses of one change. Returns those that are to be marked."""
        broken = [use for use in uses if use.broken]
        if not self._busy.is_busy(holder):
            return broken
        key = (file, uses[0].change)
        texts = {use: "".join("".join(lines[use.lines.start : use.lines.stop]).split()) for use in uses}
        if key not in self._told[holder] or (broken and key not in self._told_broken[holder]):
            self._tell(holder, file, broken or uses)
        if broken:
            self._told_broken[holder].add(key)
        else:
            self._told_broken[holder].discard(key)
        # A use that was rewritten since has had its second look.
        doubted = self._told[holder].setdefault(key, set(texts.values()))
        return [use for use in uses if use.broken or texts[use] in doubted]

    def _tell(self, holder: str, file: File, uses: Collection[Use]) -> None:
        first = next(iter(uses))
        places = listed([f"{file.path}:{use.place.line + 1}" for use in uses])
        text = f"{self._news(first.change)} This thread's changes use it at {places}"
        if first.broken:
            advice = "Read that change and adapt your code to it. Do not take it back."
            self._notices.tell(holder, f"{text}, which no longer fits.", advice=advice, again=True)
        else:
            self._notices.tell(holder, f"{text}.", advice="Check that your code still does what you meant.")

    def _news(self, change: Change) -> str:
        return sentence(f"{self._workspace.holders.who(change.holder)} {what_happened(change)}.")

    def _show(self, file: File, marked: list[_Marked]) -> None:
        before = self._marked.pop(file, [])
        if marked:
            self._marked[file] = marked
        if marked != before:
            self._workspace.events.publish("file", str(file.location))
            self._changes.doubt(*(File(file.tree, each.change.path) for each in before))


def _authors_of(use: Use, hunks: list[Hunk]) -> set[str]:
    """Nobody, if the one who made the change has been at this use too."""
    authors = {
        hunk.author for hunk in hunks if hunk.new_start < use.lines.stop and use.lines.start < hunk.new_end
    }
    return set() if use.change.holder in authors and not use.broken else authors - {use.change.holder}


def _marked(use: Use, outline: Outline, lines: list[str]) -> _Marked:
    line, column = use.place
    symbol = min(outline.in_lines(line, line + 1), default=WHOLE_FILE)
    bodies = [range(span.start_line, span.end_line) for span in outline.spans(symbol)] or [range(line)]
    above = [lines[number] for body in bodies for number in body if number < line]
    occurrence = len(occurrences(use.word, "\n".join([*above, lines[line][:column]])))
    return _Marked(use.change, use.broken, symbol, use.word, occurrence)
