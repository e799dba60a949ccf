"""The installed agents and their models: what clients see of them, and the operations."""

from weft_ls.protocol.base import Model
from weft_ls.protocol.cards import Enforcement, Limit, Problem
from weft_ls.protocol.declaring import Operation
from weft_ls.protocol.messages import Line


class AgentInfo(Model):
    name: str
    title: str
    enforcement: Enforcement
    program: str | None = None
    """Absent where it is not installed."""
    install: str
    """How to get it."""
    problem: Problem | None = None
    """Why it could not be asked for its models."""


class ModelInfo(Model):
    id: str
    """`AGENT:NAME` or `PROVIDER:NAME`, to pass as a card's `model`."""
    agent: str
    provider: str | None = None
    name: str
    title: str
    description: str | None = None
    limit: Limit | None = None


class ModelsParams(Model):
    search: Line | None = None
    """Words that must all occur in a model's id, title or description."""
    refresh: bool = False
    """Ask every agent again. Otherwise only those that have not reported for a day are started."""


class Models(Model):
    agents: list[AgentInfo]
    models: list[ModelInfo]


MODELS = Operation("models", ModelsParams, Models, "List the agents, and the models of those installed.")
