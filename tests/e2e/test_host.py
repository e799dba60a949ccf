"""How the host starts, is found, and stops."""

import contextlib
import os
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import orjson
import psutil
import pytest

import weft_ls
from tests.support.editor import WEFT_LS, Editor, ResponseError
from tests.support.project import is_gone, wait_until_gone
from weft_ls.demo.model import bash
from weft_ls.host.greeting import Hello
from weft_ls.relay.connect import connect, frame
from weft_ls.system.address import find_repository, socket_path


def host_of(editor):
    return psutil.Process(editor.request("weft/hostStatus")["pid"])


def test_editors_that_start_at_once_share_one_host(project):
    def start(number):
        # An editor and a terminal often disagree on these.
        environment = project.environment | {"XDG_RUNTIME_DIR": f"/run/{number}"}
        with Editor(project.folder, environment) as editor:
            editor.request("weft/createCard", {"prompt": f"Card {number}", "backlog": True})
            return host_of(editor)

    with ThreadPoolExecutor(8) as pool:
        hosts = set(pool.map(start, range(8)))

    assert hosts == {project.host()}
    assert len(project.call("board")["cards"]) == 8


def test_the_repository_comes_from_initialize_and_a_worktree_shares_it(project, tmp_path):
    project.git("worktree", "add", "--detach", str(tmp_path / "a side"))
    with Editor(project.home, project.environment, initialize=False) as editor:
        editor.initialize(workspaceFolders=[{"uri": (tmp_path / "a side").as_uri(), "name": "side"}])

        assert host_of(editor) == project.host()


def test_asking_without_starting_starts_nothing(project):
    assert connect(project.folder, start=False, environment=project.environment) is None
    assert project.log() == ""


@pytest.mark.parametrize("in_process", [False, True])
def test_a_card_gets_its_clients_environment_and_the_host_none_of_the_project(project, in_process):
    project.write("orjson.py", "raise SystemExit('the project was imported')")
    project.model.script("Look", bash('printf "%s" "$ODD" > seen'))
    environment = project.environment | {
        "ODD": os.fsdecode(b"caf\xe9=1"),
        "PYTHONPATH": f".:{project.folder}",
    }
    with Editor(project.folder, environment, in_process=in_process) as editor:
        card = editor.request("weft/createCard", {"prompt": "Look", "mode": "yolo"})["id"]
        project.wait_for_column(card, "review")

        assert project.path("seen").read_bytes().startswith(b"caf")
        if not in_process:
            assert not {"ODD", "ANTHROPIC_API_KEY", "PYTHONPATH"} & host_of(editor).environ().keys()


def test_the_greeting_carries_bytes_that_are_not_utf8():
    odd = os.fsdecode(b"caf\xe9=1")
    hello = Hello(Path("/", odd), {"ODD": odd, "EMPTY": ""}, "1.0", can_start=True)

    assert Hello.from_wire(orjson.loads(orjson.dumps(hello.to_wire()))) == hello


def test_the_relay_imports_only_the_standard_library(project):
    project.host()
    request = frame(b'{"jsonrpc":"2.0","id":1,"method":"weft/board"}').decode()
    program = (
        "import sys; before = set(sys.modules); from weft_ls.relay.main import main; main(); "
        "print({name.partition('.')[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names)"
    )

    output = project.run(sys.executable, "-c", program, input=request).stdout

    assert output.endswith("""{"cards":[]}}{'weft_ls'}\n""")


def test_the_relay_explains_its_arguments(project):
    assert project.run(WEFT_LS, "--version").stdout == f"weft-ls {weft_ls.__version__}\n"
    assert "--in-process" in project.run(WEFT_LS, "--help").stdout
    wrong = project.run(WEFT_LS, "--tcp")
    assert (wrong.returncode, "--tcp" in wrong.stderr) == (2, True)


@pytest.mark.parametrize("in_process", [False, True])
def test_a_failure_to_start_reaches_the_editor(project, in_process):
    store = project.call("hostStatus")["store"]
    project.stop_host()
    with contextlib.closing(sqlite3.connect(store)) as database:
        database.execute("PRAGMA user_version = 9999")

    with Editor(project.folder, project.environment, in_process=in_process, initialize=False) as editor:
        with pytest.raises(ResponseError, match="newer Weft"):
            editor.initialize()
        assert editor.process.wait() == 1


def test_the_relay_exits_when_the_host_dies_and_its_restart_brings_the_board_back(project):
    with Editor(project.folder, project.environment) as editor:
        card = editor.request("weft/createCard", {"prompt": "Later", "backlog": True})
        project.kill_host()
        assert editor.process.wait() == 1

    with Editor(project.folder, project.environment) as editor:
        assert [each["uid"] for each in editor.request("weft/board")["cards"]] == [card["uid"]]


def test_sigterm_ends_the_agents_and_tells_the_editor(project):
    project.start_holding("Go on and on")
    with Editor(project.folder, project.environment) as editor:
        host = host_of(editor)
        agents = host.children(recursive=True)
        host.terminate()
        editor.wait_for_notification("window/showMessage", lambda shown: "stopped" in shown["message"])
        wait_until_gone(host)

    assert agents and all(map(is_gone, agents))
    assert not socket_path(find_repository(project.folder), project.environment).exists()


def test_the_host_stays_for_a_turn_and_leaves_when_nothing_keeps_it(project):
    project.settings("warm_spare = false\nhost_idle_seconds = 0")
    with project.connect():
        host = project.host()
        _, _, pause = project.start_holding("Finish alone", then=[project.mark("Cart.total", "alone")])

    pause.release()
    wait_until_gone(host)

    assert "# alone" in project.read()


def test_a_client_that_meets_a_leaving_host_is_served_by_the_next(project):
    project.settings("warm_spare = false\nhost_idle_seconds = 0")

    for number in range(1, 5):
        assert project.call("createCard", prompt="Later", backlog=True)["id"] == number


def test_a_removed_socket_is_bound_again(project):
    host = project.host()

    socket_path(find_repository(project.folder), project.environment).unlink()

    assert project.host() == host


def test_a_moved_repository_finds_its_board_though_its_old_host_runs(project, tmp_path):
    card = project.call("createCard", prompt="Later", backlog=True)
    old_host = project.host()

    project.folder = project.folder.rename(tmp_path / "moved")

    assert project.call("card", card=card["id"])["uid"] == card["uid"]
    wait_until_gone(old_host)


def test_a_newer_client_replaces_an_idle_host_and_an_older_one_does_not(project, monkeypatch):
    old = project.host()
    monkeypatch.setattr(weft_ls, "__version__", f"{weft_ls.__version__}rc1")
    assert project.host() == old

    monkeypatch.setattr(weft_ls, "__version__", "99.0.0")
    assert project.host() != old
    wait_until_gone(old)


def test_a_busy_host_makes_way_only_once_its_turn_is_over(project, monkeypatch):
    project.settings("warm_spare = false\nhost_idle_seconds = 3600")
    old = project.host()
    card, _, pause = project.start_holding("Finish first", then=[project.mark("Cart.total", "finished")])
    with monkeypatch.context() as patch:
        patch.setattr(weft_ls, "__version__", "99.0.0")
        assert project.host() == old

    pause.release()
    wait_until_gone(old)

    assert "# finished" in project.read()
    assert project.call("card", card=card)["column"] == "review"


def test_a_host_in_process_is_refused_where_one_runs(project):
    project.host()

    with (
        Editor(project.folder, project.environment, in_process=True, initialize=False) as editor,
        pytest.raises(ResponseError, match="already runs"),
    ):
        editor.initialize()


@pytest.mark.slow
def test_a_host_in_process_finishes_its_turn_after_its_editor_has_left(project):
    with Editor(project.folder, project.environment, in_process=True) as editor:
        _, _, pause = project.start_holding("Finish alone", then=[project.mark("Cart.total", "alone")])
        editor.quit()
        assert project.host().pid == editor.process.pid

        pause.release()

        assert editor.process.wait() == 0
    assert "# alone" in project.read()
