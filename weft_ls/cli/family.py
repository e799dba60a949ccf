"""Commands that share their first word, such as `weft plan run` and `weft plan stop`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

Command = Callable[..., int | None]


@dataclass(frozen=True)
class Family:
    name: str
    help: str | None
    """None for that of its default."""
    commands: Sequence[Command]
    default: Command | None = None
    """What the name alone runs."""
    aliases: Mapping[Command, str] = field(default_factory=dict)
