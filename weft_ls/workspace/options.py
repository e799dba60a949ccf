"""What each agent or provider last reported: its models and its commands."""

import time
from typing import Any

from pydantic import BaseModel

from weft_ls.protocol.cards import Choice, Problem
from weft_ls.system.store import Store


class Offering(BaseModel):
    models: list[Choice] = []
    commands: list[Choice] = []
    at: float = 0.0
    """When it was last asked for its models, or told them."""
    source: str = ""
    """The command or the address that was asked."""
    problem: Problem | None = None
    """Why it gave no answer then."""
    is_missing: bool = False
    """Its program was not there when it was last looked for."""


def read_offering(store: Store, service: str) -> Offering:
    stored = store.fact(f"offering {service}")
    return Offering.model_validate_json(stored) if stored else Offering()


def change_offering(store: Store, service: str, **changes: Any) -> None:
    known = read_offering(store, service)
    if (changed := known.model_copy(update=changes)) != known:
        with store.transaction(durable=False):
            store.set_fact(f"offering {service}", changed.model_dump_json())


def keep_offering(store: Store, agent: str, models: list[Choice], commands: list[Choice]) -> None:
    """An agent may report the two at different times, so an empty list replaces nothing."""
    if models:
        change_offering(store, agent, models=models, at=time.time(), problem=None)
    if commands:
        change_offering(store, agent, commands=commands)
