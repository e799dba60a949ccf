"""What a thread can be set to, and the commands that it takes."""

from typing import get_args

from weft_ls.protocol.cards import Choice, Effort
from weft_ls.protocol.messages import Options
from weft_ls.system.store import Store

_FACT = "options"
_MODES = {
    "ask": "Asks before edits and commands",
    "edits": "Edits without asking; asks before commands",
    "auto": "The agent judges what is safe, and asks about the rest",
    "plan": "Changes nothing until you approve a plan",
    "yolo": "Asks for no permission; clashes are still held",
}


def read_options(store: Store) -> Options:
    stored = store.fact(_FACT)
    known = Options.model_validate_json(stored) if stored else None
    return _options(known.models if known else [], known.commands if known else [])


def keep_options(store: Store, models: list[Choice], commands: list[Choice]) -> None:
    with store.transaction(durable=False):
        store.set_fact(_FACT, _options(models, commands).model_dump_json())


def _options(models: list[Choice], commands: list[Choice]) -> Options:
    return Options(
        models=models or [Choice(id="default", title="Default")],
        efforts=[Choice(id=effort, title=effort) for effort in get_args(Effort)],
        modes=[Choice(id=mode, title=mode, description=text) for mode, text in _MODES.items()],
        commands=commands,
    )
