"""The models and slash commands that Claude Code reports as it starts."""

from weft_ls.agents.claude.frames import Frame
from weft_ls.protocol.agent_events import Offered
from weft_ls.protocol.cards import Choice


def offered(info: Frame) -> Offered:
    models = [
        Choice(id=model["value"], title=model["displayName"], description=model.get("description") or None)
        for model in info.get("models", [])
    ]
    commands = [
        Choice(
            id=command["name"],
            title=f"/{command['name']} {command.get('argumentHint', '')}".strip(),
            description=command.get("description") or None,
        )
        for command in info.get("commands", [])
        if not command["name"].startswith("_")
    ]
    return Offered(models, commands)
