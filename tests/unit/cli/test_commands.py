"""The command line as a whole: what it covers, and what it costs to start."""

import inspect
import subprocess
import sys
from pathlib import Path

import weft_ls.cli
from weft_ls.cli.app import build_app
from weft_ls.protocol import operations, outside, review

REFERENCE = Path(__file__).parents[3] / "docs" / "cli.md"


def commands(app, prefix=""):
    for name in app:
        if name.startswith("-"):
            continue
        if app[name].default_command:
            yield prefix + name, app[name].default_command
        yield from commands(app[name], f"{name} ")


def test_every_client_operation_is_used_by_a_command():
    source = "".join(path.read_text() for path in Path(weft_ls.cli.__file__).parent.rglob("*.py"))
    unused = [
        name
        for table, module in (("operations", operations), ("outside", outside), ("r", review))
        for name, value in vars(module).items()
        if isinstance(value, operations.Operation)
        and value.callers != "agents"
        and f"{table}.{name}," not in source
    ]
    # A terminal has no menus to fill, and saves through `weft answer ID save`. `weft-ls` sends hooks.
    assert unused == ["OPTIONS", "SAVE", "HOOK"]


def test_every_command_takes_json_and_is_in_the_reference():
    reference = REFERENCE.read_text()
    found = dict(commands(build_app()))
    assert {"start", "set", "host stop"} <= set(found)
    for name, command in found.items():
        parameters = inspect.signature(command).parameters
        assert "json" in parameters, name
        assert f"`{name}" in reference
        options = [
            f"--{each.name}".replace("_", "-")
            for each in parameters.values()
            if each.kind is each.KEYWORD_ONLY
        ]
        assert [option for option in options if option not in reference] == [], name


def test_starting_imports_nothing_heavy():
    heavy = ["claude_agent_sdk", "pygls", "lsprotocol", "libcst", "git", "psutil", "pathspec"]
    program = f"import sys, weft_ls.cli.app; print([name for name in {heavy} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
