"""The menu of models where agents are missing, broken or badly set up. None of them starts."""

from pathlib import Path

import pytest

from tests.support.bench import Bench
from weft_ls.agents.catalog import Catalog
from weft_ls.agents.picking import Pick
from weft_ls.protocol.cards import Choice
from weft_ls.threads.menu import Menu
from weft_ls.threads.roster import Roster
from weft_ls.workspace.options import keep_offering


class Machine(Bench):
    def __init__(self, root, monkeypatch):
        super().__init__(root, monkeypatch)
        self.failing = root / "failing"
        self.failing.write_text(f"#!/bin/sh\necho >> {root}/runs\necho 'No licence.' >&2\nexit 1\n")
        self.failing.chmod(0o755)
        (root / "runs").touch()
        self.environment["PATH"] = str(root / "nothing")

    @property
    def runs(self):
        return len(self.failing.with_name("runs").read_text())

    def menu(self, settings=""):
        """As a new host has it."""
        Path(self.environment["WEFT_HOME"], "config.toml").write_text(
            f'claude_path = "/no/claude"\n{settings}'
        )
        return Menu(self.workspace, Roster(self.workspace, Catalog([])))


@pytest.fixture
async def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path, monkeypatch)
    yield machine
    await machine.close()


async def test_each_fault_is_named_and_spoils_nothing_else(machine):
    provider = '[providers.{}]\nurl = "http://127.0.0.1:9"\n'.format
    menu = machine.menu(
        f'[agents.bad]\n[agents.dud]\ncommand = ["{machine.failing}"]\n'
        f'{provider("good")}models = ["big"]\n{provider("keyless")}key_variable = "NO_KEY"'
    )
    for refresh, runs in ((False, 1), (False, 1), (True, 2)):
        agents = await menu.survey(machine.environment, refresh=refresh)
        problems = {agent.name: agent.problem.text for agent in agents if agent.problem}
        assert "needs a `command`" in problems["bad"] and "No licence." in problems["dud"]
        assert "NO_KEY" in problems["goose"] and machine.runs == runs
    assert "good:big" in [model.id for model in menu.models()]


async def test_an_agent_that_was_uninstalled_leaves_the_menu_for_later_hosts_too(machine):
    keep_offering(machine.workspace.store, "codex", [Choice(id="gpt", title="GPT")], [])
    assert "codex:gpt" in [model.id for model in machine.menu().models()]
    await machine.menu().survey(machine.environment)
    assert "codex:gpt" not in [model.id for model in machine.menu().models()]


@pytest.mark.parametrize("model", [None, "codex:gpt", "unlisted"])
async def test_a_plain_start_asks_no_login_shell_unless_for_a_bare_name_s_first_card(machine, model):
    environment, settings = (
        machine.environment | {"SHELL": str(machine.failing)},
        f"model = {model!r}" * bool(model),
    )
    first = await machine.menu(settings).pick(None, None, environment)
    runs = machine.runs
    assert bool(runs) == (model == "unlisted")
    assert first == (Pick("codex", "gpt") if model == "codex:gpt" else Pick("claude", model))
    assert await machine.menu(settings).pick(None, None, environment) == first and machine.runs == runs
