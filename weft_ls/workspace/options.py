"""What each agent last reported: its models and its commands."""

import time

from pydantic import BaseModel

from weft_ls.protocol.cards import Choice
from weft_ls.system.store import Store


class Offering(BaseModel):
    models: list[Choice] = []
    commands: list[Choice] = []
    at: float = 0.0


def read_offering(store: Store, agent: str) -> Offering:
    stored = store.fact(f"offering {agent}")
    return Offering.model_validate_json(stored) if stored else Offering()


def keep_offering(store: Store, agent: str, models: list[Choice], commands: list[Choice]) -> None:
    """An agent may report the two at different times, so an empty list replaces nothing."""
    known = read_offering(store, agent)
    offering = Offering(models=models or known.models, commands=commands or known.commands, at=time.time())
    with store.transaction(durable=False):
        store.set_fact(f"offering {agent}", offering.model_dump_json())
