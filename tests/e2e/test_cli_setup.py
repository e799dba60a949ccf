"""`weft` as a real process: the host's commands, trust and the doctor."""

import json
from pathlib import Path

import pytest

from tests.support.project import is_gone
from weft_ls import __version__


def checks(result):
    return {check["name"]: check for check in json.loads(result.stdout)["checks"]}


def test_version(project):
    assert project.weft("--version").stdout == f"{__version__}\n"


def test_host_commands_never_start_a_host(project):
    assert json.loads(project.weft("host", "stop", "--json").stdout) == {"stopped": False}
    assert json.loads(project.weft("host", "logs", "--json").stdout)["lines"] == []
    status = project.weft("host", "status", "--json")
    assert (status.returncode, status.stdout) == (1, "")


def test_host_stop_returns_once_the_host_and_its_agents_are_gone(project):
    project.start_holding("keep going")
    host = project.host()
    processes = [host, *host.children(recursive=True)]
    status = json.loads(project.weft("host", "status", "--json").stdout)
    assert (status["pid"], status["version"], status["turns"]) == (host.pid, __version__, 1)
    assert project.weft("host", "stop").returncode == 0
    assert all(map(is_gone, processes))
    assert project.weft("host", "logs", "--lines", 1).stdout == project.log().splitlines(keepends=True)[-1]


def test_trust_and_its_withdrawal(project):
    project.write(".weft.toml", 'mode = "yolo"\n')

    def mode_of_a_new_card():
        return json.loads(project.weft("start", "x", "--backlog", "--json").stdout)["mode"]

    assert "weft trust" in checks(project.weft("doctor", "--json"))["Settings"]["advice"]
    assert "yolo" in project.weft("trust").stdout
    assert mode_of_a_new_card() == "yolo"
    assert not json.loads(project.weft("trust", "--revoke", "--json").stdout)["trusted"]
    assert mode_of_a_new_card() == "edits"


def test_doctor_passes_without_showing_the_key_or_starting_a_host(project):
    result = project.weft("doctor")
    assert (result.returncode, result.stderr) == (0, "")
    assert all(line.startswith("✓") for line in result.stdout.splitlines())
    assert "Claude Code starts" in result.stdout
    assert project.environment["ANTHROPIC_API_KEY"] not in result.stdout
    assert project.weft("host", "status").returncode == 1


@pytest.mark.slow
def test_doctor_names_each_fault_with_advice(project):
    store = Path(project.call("hostStatus")["store"])
    assert checks(project.weft("doctor", "--json"))["Store"]["status"] == "ok"
    project.stop_host()
    store.write_bytes(b"not a database " * 100)
    project.write(".weft.toml", "turnz = 3\n")
    logged_out = {name: value for name, value in project.environment.items() if name != "ANTHROPIC_API_KEY"}

    result = project.weft("doctor", "--json", env=logged_out)
    failed = {name: check for name, check in checks(result).items() if check["status"] == "failed"}
    assert (result.returncode, set(failed)) == (1, {"Settings", "Store", "Login"})
    assert all(check["advice"] for check in failed.values())
    assert "turnz" in failed["Settings"]["text"]


def test_doctor_finds_a_missing_claude_code(project):
    project.settings('claude_path = "/no/such/claude"')
    result = project.weft("doctor", "--json")
    assert (result.returncode, checks(result)["Claude Code"]["status"]) == (1, "failed")
