"""`weft` as a real process: misuse, and things that go away under it."""

import os
import pty
import signal
import subprocess

import pytest

from weft_ls.protocol import limits


def spawn(project, *arguments, **streams):
    defaults = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = ["weft", *map(str, arguments)]
    return subprocess.Popen(command, cwd=project.folder, env=project.environment, **defaults | streams)


def follower(project):
    card, _, _ = project.start_holding("keep going")
    process = spawn(project, "show", card, "--follow")
    assert any(line.startswith(b"> keep going") for line in process.stdout)
    return card, process


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["bord"], "board"),
        (["start", "--worktre"], "Unknown option"),
        (["start", "x", "--mode", "wild"], "yolo"),
        (["start", "x", "--image", "shop/cart.py"], "not a PNG"),
        (["start", "x", "--image", "missing.png"], "Cannot read"),
        (["start", "\udcff"], "UTF-8"),
        (["show", "three"], "number"),
        (["show", "1", "--limit", "0"], "limit"),
        (["rename", "1", "\udcff"], "title"),
        (["wait", "1", "--timeout", "-1"], "timeout"),
        (["wait", "1", "--timeout", "nan"], "timeout"),
        (["run"], "--all"),
        (["set", "1"], "--model"),
    ],
)
def test_misuse_exits_2_without_starting_a_host(project, arguments, said):
    result = project.weft(*arguments, "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert said in result.stderr
    assert "Traceback" not in result.stderr
    assert project.log() == ""


def test_the_hosts_errors_keep_their_exit_codes(project):
    unknown = project.weft("show", 99)
    assert (unknown.returncode, "99" in unknown.stderr) == (2, True)
    project.call("createCard", prompt="later", backlog=True)
    refused = project.weft("answer", 1, "allow")
    assert (refused.returncode, "weft reply" in refused.stderr) == (1, True)


def test_oversize_input_is_refused_before_its_end(project):
    with spawn(project, "start", "-", stdin=subprocess.PIPE) as process:
        process.stdin.write(b"x" * (limits.PROMPT_BYTES + 1))
        process.stdin.flush()
        assert process.wait() == 2
        assert b"1 MiB" in process.stderr.read()
    project.write("big.png", b"\x89PNG\r\n\x1a\n" + bytes(limits.IMAGE_BYTES))
    assert "5 MiB" in project.weft("start", "look", "--image", "big.png").stderr


def test_ctrl_c_leaves_quietly_and_the_card_goes_on(project):
    card, process = follower(project)
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"", 130)
    assert project.call("card", card=card)["column"] == "running"


def test_a_host_that_dies_is_reported(project):
    _, process = follower(project)
    project.kill_host()
    _, complaint = process.communicate()
    assert (process.returncode, complaint.startswith(b"weft: The host went away")) == (1, True)
    assert project.weft("board").returncode == 0


@pytest.mark.parametrize("arguments", [["board"], ["board", "--json"]])
def test_a_closed_pipe_is_not_an_error_message(project, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    process = spawn(project, *arguments, stdout=writing)
    os.close(writing)
    assert (process.communicate()[1], process.returncode) == (b"", 141)


@pytest.mark.parametrize(("typed", "exit_code", "cards_left"), [(b"y\n", 0, 0), (b"\n", 1, 1)])
def test_delete_asks_on_a_terminal(project, typed, exit_code, cards_left):
    project.call("createCard", prompt="later", backlog=True)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed)
    process = spawn(project, "delete", 1, stdin=terminal, stdout=terminal)
    process.communicate()
    os.close(terminal)
    os.close(keyboard)
    assert (process.returncode, len(project.call("board")["cards"])) == (exit_code, cards_left)
