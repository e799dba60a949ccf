"""Where a file uses what was changed, and whether each use still works."""

from collections.abc import Iterable, Iterator, Sequence

from weft_ls.references.changes import Change
from weft_ls.references.dialects import dialect_of
from weft_ls.references.files import Read
from weft_ls.references.findings import Survey, Use, mentions
from weft_ls.references.model import CALL, EXPORT, Arguments, Definition, Reference, Route
from weft_ls.references.modules import Found, Modules
from weft_ls.references.reading import references_on
from weft_ls.symbols.text import split_lines

# A call that the lines of interest are part of may begin this far above them.
_LONGEST_CALL_LINES = 60


def uses_in(path: str, text: str, lines: Sequence[range], changes: Sequence[Change], read: Read) -> Survey:
    """The uses that have a part on any of these lines."""
    matcher = _Matcher(changes, lambda other: text if other == path else read(other))
    words, all_lines = matcher.words_of(path), split_lines(text)
    suspects = tuple(
        span
        for span in lines
        if mentions(words, "\n".join(all_lines[max(0, span.start - _LONGEST_CALL_LINES) : span.stop]))
    )
    return Survey(tuple(matcher.uses(path, references_on(path, text, suspects)) if suspects else ()), words)


def broken_imports(paths: Iterable[str], changes: Sequence[Change], read: Read) -> list[Use]:
    matcher = _Matcher(changes, read)
    return [use for path in paths for use in matcher.uses(path, matcher.modules.surface(path).imports)]


class _Matcher:
    def __init__(self, changes: Sequence[Change], read: Read) -> None:
        dialect = dialect_of(changes[0].path)
        assert dialect is not None
        self.modules = Modules(dialect, read, {change.path for change in changes})
        self._dialect = dialect
        self._changes = {(change.path, change.name): change for change in changes}

    def uses(self, path: str, references: Iterable[Reference]) -> list[Use]:
        """One for each change on a line, so that `cart.Cart` is not flagged twice."""
        uses: dict[tuple[int, str, str], Use] = {}
        for reference in sorted(references, key=lambda reference: reference.place):
            for use in self._uses_by(path, reference):
                key = (use.place.line, use.change.path, use.change.name)
                if key not in uses or use.broken > uses[key].broken:
                    uses[key] = use
        return list(uses.values())

    def words_of(self, path: str) -> frozenset[str]:
        """The changes' own names, and every other name by which this file can reach one of them."""
        surface = self.modules.surface(path)
        words = {change.word for change in self._changes.values()}
        if any(name.endswith(f".{self._dialect.constructor}") for _, name in self._changes):
            words |= {"super", "cls", self._dialect.constructor}
        routes = [(reference.binds, reference.route) for reference in surface.imports if reference.binds]
        routes += [(name, Route(None, (name,))) for name in surface.definitions if name and "." not in name]
        for name, route in routes:
            found = self.modules.follow(path, route)
            if self._meets_change(found):
                words.add(name.removeprefix(EXPORT))
            if found.kind == "module" and found.path:
                words |= self._aliases_in(found.path)
        return frozenset(words - {"*"})

    def _aliases_in(self, path: str) -> set[str]:
        return {
            name.removeprefix(EXPORT)
            for name, definition in self.modules.surface(path).definitions.items()
            if definition.kind in ("alias", "class")
            and "." not in name
            and self._meets_change(self.modules.follow(path, Route(None, (name,))))
        }

    def _meets_change(self, found: Found) -> bool:
        return any(name in self._changes for name in (*found.trail, *self.modules.called(found).trail))

    def _uses_by(self, path: str, reference: Reference) -> Iterator[Use]:
        found = self.modules.follow(path, reference.route)
        if found.kind == "unknown" and not found.trail:
            found = self._by_name_of_receiver(reference) or found
        if reference.arguments:
            found = self.modules.called(found)
        # The last is nearest to the definition, so it is the cause of any other.
        change = next((self._changes[name] for name in reversed(found.trail) if name in self._changes), None)
        if found.kind == "missing":
            removals = (self._changes.get(name) for name in found.trail)
            change = next((each for each in removals if each and each.new is None), None)
        elif change and (change.new is None or reference.binds is not None):
            return
        if change and (broken := _is_broken(change, reference.arguments, found)) is not None:
            yield Use(change, path, reference.word, reference.place, reference.lines, broken)

    def _by_name_of_receiver(self, reference: Reference) -> Found | None:
        """`cart.total()` is taken for `Cart.total` where nothing else is known of `cart`."""
        for path, name in self._changes:
            *owners, member = name.split(".")
            if owners and member == reference.word and _is_named_after(reference.receiver, owners[-1]):
                return self.modules.follow(path, Route(None, (*owners, CALL, member)))
        return None


def _is_broken(change: Change, arguments: Arguments | None, found: Found) -> bool | None:
    """None for a use that needs no second look."""
    if change.new is None:
        return True
    if arguments and found.on_class:
        arguments = arguments._replace(positional=max(0, arguments.positional - 1))
    fits_now = _fits(change.new, arguments)
    if fits_now is False:
        return True
    return None if change.restores or _fits(change.old, arguments) is False else False


def _fits(definition: Definition, arguments: Arguments | None) -> bool | None:
    if arguments is None or definition.parameters is None:
        return None
    return definition.parameters.accept(arguments)


def _is_named_after(receiver: str, owner: str) -> bool:
    """`cart`, `my_cart` and `myCart`, but not `gocart`."""
    letters, wanted = receiver.replace("_", ""), owner.replace("_", "").lower()
    if not letters.lower().endswith(wanted):
        return False
    before = letters[: -len(wanted)]
    return not before or letters[len(before)].isupper() or receiver.lstrip("_").startswith(f"{before}_")
