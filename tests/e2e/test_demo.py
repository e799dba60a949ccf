"""`weft demo` as a real process, and the mechanics of `make live` against the scripted model."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.live import scene as live
from weft_ls.cli.output import plain
from weft_ls.cli.stopping import wait_until_gone
from weft_ls.demo import screenplay
from weft_ls.demo.editor import Editor
from weft_ls.demo.model import Say, ScriptedModel, Use, bash, edit, read
from weft_ls.demo.project import CART, DISCOUNT, QUANTITY, TAX, create_project
from weft_ls.demo.sandbox import isolated_environment
from weft_ls.demo.scene import SceneBroke, action_for
from weft_ls.system.processes import identify

WEFT = str(Path(sys.executable).with_name("weft"))


class Visitor:
    """Someone with no Claude account and nothing of Weft's in their home."""

    def __init__(self, root):
        self.home, self.scratch = root / "home", root / "scratch"
        self.home.mkdir()
        self.scratch.mkdir()
        folders = {"HOME": str(self.home), "TMPDIR": str(self.scratch)}
        self.environment = {**folders, "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TERM": "xterm"}

    def spawn(self, *arguments, **streams):
        return subprocess.Popen([WEFT, *arguments], cwd=self.home, env=self.environment, **streams)

    def weft(self, *arguments, folder=None):
        result = subprocess.run(
            [WEFT, *arguments],
            cwd=folder or self.home,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def processes(self, demo):
        """The demo's descendants and its host's, which is nobody's child."""
        folder = next(self.scratch.glob("weft-demo-*/shop"))
        host = psutil.Process(json.loads(self.weft("host", "status", "--json", folder=folder))["pid"])
        found = [host, *host.children(recursive=True), *psutil.Process(demo.pid).children(recursive=True)]
        return [identity for process in found if (identity := identify(process.pid))]

    def leftovers(self):
        return [*self.home.iterdir(), *self.scratch.iterdir()]


@pytest.fixture
def visitor(tmp_path):
    visitor = Visitor(tmp_path.resolve())
    yield visitor
    for folder in visitor.scratch.glob("weft-demo-*/shop"):
        visitor.weft("host", "stop", folder=folder)


@pytest.fixture
def at_the_question(visitor):
    """A demo on a terminal that is asking who goes first."""
    keyboard, terminal = pty.openpty()
    demo = visitor.spawn("demo", stdin=terminal, stdout=terminal, stderr=terminal)
    os.close(terminal)
    try:
        screen = read_screen(keyboard, until="Choose 1 or 2")
        assert "Choose 1 or 2" in screen, screen
        yield demo, keyboard
    finally:
        demo.kill()
        demo.wait()
        os.close(keyboard)


def read_screen(keyboard, until=None):
    seen = b""
    while until is None or until.encode() not in seen:
        try:
            chunk = os.read(keyboard, 65536)
        except OSError:  # Linux's way of saying that the terminal closed.
            break
        if not chunk:
            break
        seen += chunk
    return plain(seen.decode(errors="replace"))


def test_off_a_terminal_it_plays_to_the_end_and_leaves_nothing(visitor):
    out = visitor.weft("demo")
    assert "The model is scripted." in out
    assert "Needs you (1)" in out
    assert re.search(r"def total.*\n\s*warning: ", out)
    assert "turned back" in out
    assert "Review (3)" in out
    assert "\x1b" not in out
    assert visitor.leftovers() == []


@pytest.mark.slow
def test_on_a_terminal_the_person_chooses(visitor, at_the_question):
    demo, keyboard = at_the_question
    processes = visitor.processes(demo)
    os.write(keyboard, b"what\n2\n")
    screen = read_screen(keyboard)
    assert demo.wait() == 0, screen
    assert "code action This first" in screen
    assert all(map(wait_until_gone, processes))
    assert visitor.leftovers() == []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_a_demo_that_is_cut_short_leaves_nothing(visitor, at_the_question, ending):
    demo, keyboard = at_the_question
    processes = visitor.processes(demo)
    demo.send_signal(ending)
    assert "Traceback" not in read_screen(keyboard)
    assert all(map(wait_until_gone, processes))
    assert visitor.leftovers() == []


@pytest.mark.slow
def test_keep_leaves_the_clash_open_to_an_editor_with_the_ordinary_environment(visitor):
    kept = json.loads(visitor.weft("demo", "--keep", "--json"))
    folder = Path(kept["folder"])
    assert {card["id"]: card["column"] for card in kept["cards"]} == {
        1: "running",
        2: "review",
        3: "needs-you",
    }

    with Editor(folder, folder / CART, visitor.environment) as editor:
        editor.open()
        editor.run(action_for("others-first", editor.code_actions(editor.wait_for_warning())))
    finished = json.loads(visitor.weft("wait", "1", "2", "3", "--json", folder=folder))["cards"]
    assert [card["column"] for card in finished] == ["review"] * 3
    assert all(change.new in (folder / CART).read_text() for change in screenplay.CHANGES)

    backstage = identify(kept["pid"])
    visitor.weft("host", "stop", folder=folder)
    assert wait_until_gone(backstage)
    assert visitor.leftovers() == []


def test_it_says_so_when_it_cannot_be_set_up(visitor):
    broken = visitor.home / "git"
    broken.write_text("#!/bin/sh\nexit 1\n")
    broken.chmod(0o755)
    visitor.environment["PATH"] = f"{visitor.home}:{os.environ['PATH']}"
    demo = visitor.spawn("demo", stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    _, complaint = demo.communicate()
    assert demo.returncode == 1
    assert "Cannot make the sample repository" in complaint
    assert visitor.leftovers() == [broken]


@pytest.fixture
def rehearsal(tmp_path):
    """The live scene's project, with the first two cards scripted to do as their prompts ask."""
    folder = tmp_path.resolve() / "shop"
    options = [{"label": "Yes", "description": "Finish"}, {"label": "No", "description": "Go on"}]
    question = {"question": "Happy?", "header": "Edit", "options": options, "multiSelect": False}
    with ScriptedModel() as model:
        environment = isolated_environment(tmp_path / "home", model.url)
        create_project(folder, environment)
        cart = folder / CART
        asking = Use("AskUserQuestion", {"questions": [question]})
        model.script(DISCOUNT.prompt, *making(cart, screenplay.TAKE_DISCOUNT), asking, Say("Finished."))
        model.script(QUANTITY.prompt, *making(cart, screenplay.CHECK_QUANTITY), bash("python3 shop/cart.py"))
        yield model, folder, environment


def making(cart, change):
    return read(cart), edit(cart, change.old, change.new)


@pytest.mark.slow
def test_the_live_scene_holds_for_a_model_that_follows_its_prompts(rehearsal):
    model, folder, environment = rehearsal
    model.script(TAX.prompt, *making(folder / CART, screenplay.ADD_TAX))
    live.assert_all_three_jobs_are_done(live.play(folder, environment))


@pytest.mark.slow
def test_the_scene_fails_when_no_clash_comes(rehearsal):
    model, folder, environment = rehearsal
    model.script(TAX.prompt, Say("I would rather not."))
    with pytest.raises(SceneBroke, match="did not stop at a clash"):
        live.play(folder, environment)
