"""What a file offers to others and what it refers to, in terms that fit every language."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

CALL = "()"
MODULE = ""
"""The name of the file itself among its definitions."""
EXPORT = "export "
"""Before a name under which a script exports something, to set it apart from the script's own names."""


class Route(NamedTuple):
    """The way to a value: from a module, or else from the file's own top level, by names and calls."""

    module: str | None
    steps: tuple[str, ...] = ()

    def then(self, *steps: str) -> "Route":
        return Route(self.module, self.steps + steps)


NOWHERE = Route(None, ("<literal>",))
"""To a value that is known to be none of the project's, unlike one of which nothing is known."""


class Arguments(NamedTuple):
    positional: int
    keywords: frozenset[str] = frozenset()
    spread: bool = False


class Parameter(NamedTuple):
    name: str
    required: bool = True
    by_position: bool = True
    by_name: bool = True


class Parameters(NamedTuple):
    """Without `self`."""

    listed: tuple[Parameter, ...] = ()
    more_by_position: bool = False
    more_by_name: bool = False

    def accept(self, arguments: Arguments) -> bool | None:
        """None where a spread argument hides the answer."""
        places = [parameter for parameter in self.listed if parameter.by_position]
        if arguments.positional > len(places) and not self.more_by_position:
            return False
        filled = places[: arguments.positional]
        names = {parameter.name for parameter in self.listed if parameter.by_name}
        if not (arguments.keywords <= names or self.more_by_name):
            return False
        if any(parameter.by_name and parameter.name in arguments.keywords for parameter in filled):
            return False
        if arguments.spread:
            return None
        return all(
            parameter in filled or (parameter.by_name and parameter.name in arguments.keywords)
            for parameter in self.listed
            if parameter.required
        )


@dataclass(frozen=True)
class Definition:
    kind: Literal["module", "function", "class", "value", "alias", "attribute"]
    """An attribute is set inside a method, so it can be looked up but its removal is not noticed."""
    signature: str = ""
    parameters: Parameters | None = None
    """None where overloads or a decorator decide what a call must look like."""
    takes_self: bool = False
    route: Route | None = None
    """To what an alias or a value stands for, or to what a function returns."""
    bases: tuple[Route | None, ...] = ()
    fingerprint: str = ""
    """Of its text without its name, by which a renamed definition is known."""


Definitions = Mapping[str, Definition]
"""By dotted name, such as `Cart.total`."""


class Place(NamedTuple):
    """From 0, with the column in code points."""

    line: int
    column: int


@dataclass(frozen=True)
class Reference:
    """One word that stands for something defined elsewhere."""

    word: str
    place: Place
    route: Route | None
    lines: range
    """Of the whole call, where it is one."""
    arguments: Arguments | None = None
    receiver: str = ""
    """The name before the dot."""
    binds: str | None = None
    """Set in an import: the name that it gives the thing."""


@dataclass(frozen=True)
class Surface:
    definitions: Definitions
    imports: tuple[Reference, ...] = ()
    stars: tuple[str, ...] = ()
    """The modules all of whose names it takes over."""
    open: bool = False
    """It may have names that cannot be read from its text."""
    sound: bool = True
    """False where a syntax error may hide definitions."""


def meets(lines: range, others: Iterable[range]) -> bool:
    return any(other.start < lines.stop and lines.start < other.stop for other in others)
