"""Whether a write still rests on the text that its agent saw, and the words that turn it back if not."""

from dataclasses import dataclass

from weft_ls.authorship import unified_diff
from weft_ls.claims import File
from weft_ls.symbols import decode
from weft_ls.symbols.names import meeting
from weft_ls.system.parsing import Parser
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.journal import content_hash

_AGENT_CHARACTERS = 8_000
_THREAD_CHARACTERS = 200_000
_NEVER_SEEN = "never seen"


@dataclass(frozen=True)
class Judged:
    """A write as it was worked out on one state of its file."""

    before: bytes | None
    after: bytes | None
    symbols: frozenset[str]


class Sight:
    """What one agent last saw of each file."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._seen: dict[File, str | None] = {}

    def saw(self, file: File, content: bytes | None) -> None:
        self._seen[file] = content_hash(content)

    def wrote(self, file: File, judged: Judged, *, whole: bool) -> None:
        if whole or self.has_seen(file, judged.before):
            self.saw(file, judged.after)

    def has_seen(self, file: File, content: bytes | None) -> bool:
        return self._seen.get(file, _NEVER_SEEN) == content_hash(content)

    def must_read(self, file: File) -> None:
        """Someone else is writing here, so replacing the file unread would wipe their work."""
        self._seen.setdefault(file, _NEVER_SEEN)

    async def changed_while_held(
        self, file: File, judged: Judged, now: bytes | None, *, whole: bool
    ) -> str | None:
        if now == judged.before:
            return None
        if whole:
            self.must_read(file)
        else:
            changed = await self._parser.touched(file.path, decode(judged.before), decode(now))
            if not meeting(changed, judged.symbols):
                return None
        return turned_back(file, "changed while your edit was held", judged.before, now)

    def wipes_unseen(self, file: File, judged: Judged) -> str | None:
        """For a whole-file write."""
        current = content_hash(judged.before)
        if current is None or judged.before == judged.after or self._seen.get(file, current) == current:
            return None
        why = "has changes that you have not read, which your text would wipe"
        return turned_back(file, why, judged.after, judged.before)


def turned_back(file: File, why: str, old: bytes | None, new: bytes | None) -> str:
    diff = "" if is_secret(file.path) else unified_diff(file.path, old, new)
    diff = shortened_diff(diff, _AGENT_CHARACTERS)
    return (
        f"Weft turned this edit back and wrote nothing: {file.path} {why}. Read the file again with your "
        f"file-reading tool, then redo your change on what is there now.\n\n{diff}"
    ).rstrip()


def shown_diff(file: File, judged: Judged) -> str | None:
    diff = "" if is_secret(file.path) else unified_diff(file.path, judged.before, judged.after)
    return shortened_diff(diff) or None


def shortened_diff(diff: str, characters: int = _THREAD_CHARACTERS) -> str:
    return diff if len(diff) <= characters else diff[:characters] + "\n[the rest is not shown]\n"
