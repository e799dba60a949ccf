"""Explicit claims, checks and preflight, through the real command line."""

import json
import subprocess

import pytest

from tests.support.editor import Editor
from tests.support.project import CART, CART_TEXT
from tests.support.terminal import HookSession, outside_agents, wait_for_outside
from weft_ls.demo.model import write

pytestmark = pytest.mark.usefixtures("running_host")


def weft_json(project, *arguments, **options):
    result = project.weft(*arguments, "--json", **options)
    return result.returncode, json.loads(result.stdout)


def places(claims):
    return [(claim["holder"]["id"], claim["path"], claim["symbol"]) for claim in claims]


def test_explicit_claims_hold_cards_and_hooks_until_released(project):
    as_ada = {"env": project.environment | {"WEFT_SESSION": "ada"}}
    _, agent = weft_json(project, "session", "start", "Move to Postgres", **as_ada)
    assert agent["holder"] == {"kind": "outside", "id": "ada", "name": "ada (Move to Postgres)"}
    code, made = weft_json(
        project, "claim", "db/**/*.py", f"{CART}#total", "--reason", "new schema", **as_ada
    )
    assert (code, places(made["claims"])) == (0, [("ada", "db/**/*.py", "*"), ("ada", CART, "Cart.total")])

    code, refused = weft_json(project, "claim", "README.md", f"{CART}#Cart", "--session", "bob")
    assert (code, places(refused["clashes"])) == (1, [("ada", CART, "Cart.total")])
    assert project.weft("check", f"{CART}#Cart.count").returncode == 0
    assert project.weft("check", CART, **as_ada).returncode == 0
    checked = project.weft("check", "db/new.py")
    assert checked.returncode == 1
    assert "ada (Move to Postgres) is working here: new schema" in checked.stdout
    denial = HookSession(project, "hooked").edit(project.mark("Cart.total", "denied"))
    assert "ada (Move to Postgres)" in denial
    assert "new schema" in denial

    project.kill_host()
    assert places(project.call("claims")["claims"]) == places(made["claims"])
    card, _ = project.start("Add a table", write(project.path("db/tables/new.py"), "import os\n"))
    assert "ada (Move to Postgres)" in project.wait_for_prompt(card)["text"]
    project.call("answer", card=card, choice="others-first")
    assert not project.path("db").exists()

    assert project.weft("release", "shop/tax.py", **as_ada).returncode == 1
    assert places(weft_json(project, "release", "db/", **as_ada)[1]["released"]) == [
        ("ada", "db/**/*.py", "*")
    ]
    project.wait_for_column(card, "review")
    assert project.read("db/tables/new.py") == "import os\n"
    assert project.weft("session", "end", **as_ada).returncode == 0
    assert not any(live for _, _, live in project.claims())


@pytest.mark.slow
def test_a_glob_shows_in_an_open_file_and_a_claim_runs_out(project):
    with Editor(project.folder, project.environment) as editor:
        editor.open(project.path())
        project.weft("claim", "*.py", "--reason", "renaming", "--session", "ada")
        [shown] = editor.wait_for_diagnostics(project.path(), bool)
        assert shown["message"] == "ada (renaming) is working on the whole file."
        project.weft("claim", "*.py", "--ttl", "0.5s", "--session", "ada")
        editor.wait_for_diagnostics(project.path(), lambda shown: not shown)
    wait_for_outside(project, lambda agents: not agents)
    assert "ran out of time on *.py" in project.weft("activity").stdout

    project.weft("claim", CART, "--ttl", "1h", "--session", "ada")
    project.weft("claim", "README.md", "--session", "ada")
    project.settings("outside_silence_seconds = 0")
    assert project.weft("check", "README.md").returncode == 0
    assert outside_agents(project)[0]["files"] == [CART]


def test_a_session_ends_with_the_process_that_it_names(project):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as agent:
        project.weft("session", "start", "--intent", "Tidy up", "--pid", agent.pid, "--session", "ada")
        project.weft("claim", CART, "--ttl", "2d", "--session", "ada")
        assert project.claims() == {("ada", "*", True)}
    wait_for_outside(project, lambda agents: not agents)
    assert project.claims() == set()


def test_preflight_as_a_git_hook_stops_only_what_touches_a_live_claim(project):
    project.write(".git/hooks/pre-commit", "#!/bin/sh\nexec weft preflight --staged\n")
    project.path(".git/hooks/pre-commit").chmod(0o755)
    project.git("checkout", "--quiet", "--track", "-b", "topic", "main")
    project.weft("claim", f"{CART}#Cart.total", "--session", "ada")

    # With --all, git tells the hook of an index of its own.
    project.write(CART, CART_TEXT.replace("0.2", "0.3"))
    assert project.run("git", "commit", "--all", "--message", "Beside").returncode == 0
    project.write(CART, project.read().replace("sum(", "max("))
    refused = project.run("git", "commit", "--all", "--message", "Inside")
    assert refused.returncode == 1
    assert f"{CART}#Cart.total  ada is working here" in refused.stderr

    assert project.weft("preflight", "--upstream").returncode == 0
    as_ada = project.environment | {"WEFT_SESSION": "ada"}
    assert project.run("git", "commit", "--all", "--message", "Own", env=as_ada).returncode == 0
    code, found = weft_json(project, "preflight", "--base", "main")
    assert (code, places(found["clashes"])) == (1, [("ada", CART, "Cart.total")])

    project.git("worktree", "add", "--quiet", "--detach", "../twin")
    in_twin = {"cwd": project.folder.with_name("twin")}
    code, found = weft_json(project, "preflight", "--base", "main", **in_twin)
    assert (code, places(found["nearby"])) == (0, [("ada", CART, "Cart.total")])
    assert project.weft("preflight", "--base", "main", "--strict", **in_twin).returncode == 1


@pytest.mark.slow
def test_misuse_exits_2_and_names_the_cause(project):
    cases = {
        ("claim", "../elsewhere.py"): "not in this repository",
        ("claim", CART, "--ttl", "soon"): "--ttl takes",
        ("claim", CART, "--session", "a\nb"): "one line",
        ("check", "*.py#total"): "one file and one symbol",
        ("preflight", "--base", "nowhere"): "no commit nowhere",
        ("preflight", "--upstream"): "no upstream",
    }
    for arguments, cause in cases.items():
        result = project.weft(*arguments)
        assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
