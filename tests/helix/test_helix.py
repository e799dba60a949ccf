"""The whole board in a real Helix, set up as the manual says and with no plugin."""

import re
import stat
from pathlib import Path

import pytest

from tests.neovim.terminal import Terminal, require
from tests.support.project import CART, CART_TEXT
from weft_ls.demo.model import Pause, Say, Use, bash, edit

MANUAL = Path(__file__).parents[2] / "docs" / "editors.md"


class Helix(Terminal):
    def normal(self):
        self.type("\x1b")
        self.hides(" INS ")

    def search(self, text):
        self.shows(text)
        self.type(f"/{text}\r;")

    def act(self, title):
        """Choose from the code actions' menu, which has to scroll past ten entries."""
        self.type(" a")
        self.until(lambda: self._selected_entry(), "the menu of code actions")
        passed = []
        while title not in (entry := self._selected_entry()):
            assert entry not in passed, f"{title} is not among {passed}"
            passed.append(entry)
            self.type("\t")
            self.until(
                lambda entry=entry: self._selected_entry() not in (None, entry), f"{title} in the menu"
            )
        self.type("\r")

    def _selected_entry(self):
        found = re.search(r"\x1b\[48;2;1;2;3m(?:\x1b\[[\d;]*m)*([^\x1b\n]+)", self.screen("-e"))
        return found and found[1]


@pytest.fixture
def helix(project):
    program = require("hx", "This needs Helix on PATH as `hx`. `source .ci/neovim.sh` installs it.")
    languages, keys = re.findall(r"```toml\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    settings = project.home / ".config" / "helix"
    (settings / "themes").mkdir(parents=True)
    (settings / "languages.toml").write_text(languages)
    (settings / "config.toml").write_text(f'theme = "test"\n[editor]\ntrue-color = true\n{keys}')
    # A colour of its own tells which entry of a menu is selected.
    (settings / "themes" / "test.toml").write_text(
        '"ui.selection" = { bg = "#303030" }\n"ui.menu.selected" = { bg = "#010203" }\n'
    )
    return lambda: Helix([program, CART], project.folder, project.environment)


def wait_for_server(editor, project):
    """Helix says nothing when a server is ready, but it draws the server's diagnostics."""
    project.start_holding("Count them", project.mark("Cart.count", "counted"))
    editor.until(lambda: "●" in editor.screen(), "a diagnostic")


def test_a_todo_becomes_a_thread_that_is_read_live_and_answered(helix, project):
    project.write(
        CART, CART_TEXT.replace("        return subtotal", "        # TODO: add tax\n        return subtotal")
    )
    project.commit()
    options = [{"label": label, "description": "A place"} for label in ("EU", "UK")]
    questions = [
        {"question": text, "header": "Choice", "options": options, "multiSelect": False}
        for text in ("Where first?", "Where next?")
    ]
    pause = Pause()
    script = project.model.script(
        "add tax",
        pause,
        bash("git tag one"),
        bash("git tag two"),
        Use("AskUserQuestion", {"questions": questions}),
        Say("Tax is in é😀."),
        Say("Rounded too."),
    )
    with helix() as editor:
        wait_for_server(editor, project)
        editor.search("TODO")
        editor.act("Start a thread on this TODO")
        script.wait_until_heard("subtotal = sum(self.items)", 60)

        editor.type(" B")
        editor.shows("## Running (2)", "- #2 add tax")
        editor.search("#2 add")
        pause.release()
        editor.shows("## Needs you (1)", "Weft: #2 needs you")
        editor.search("#2 add")
        editor.act("Open #2")
        editor.shows("git tag one", "Answer with a code action")
        editor.act("Allow")
        editor.shows("git tag two", "→ Allow", "Answer with a code action")

        editor.act("Deny, and say why")
        editor.shows("Why you say no")
        editor.type("iOne tag is enough")
        editor.shows("One tag is enough")
        editor.normal()
        editor.act("Send")
        script.wait_until_heard("They said: One tag is enough", 60)

        editor.shows("Needs you: Questions")
        editor.act("Write the answer")
        editor.shows("Put an x in a box")
        editor.search("UK")
        editor.type("ghf[;lrx")
        editor.shows("- [x] UK")
        editor.act("Send")
        editor.shows("Question 2 has no answer yet")
        editor.type("geoThe moon")
        editor.shows("The moon")
        editor.normal()
        editor.act("Send")
        script.wait_until_heard('"Where first?"="UK", "Where next?"="The moon"', 60)

        editor.shows("Tax is in é😀", "Review · finished")
        editor.type("%d")
        editor.act("Reply to #2")
        editor.shows("A reply to #2")
        editor.type("iNow round it")
        editor.shows("Now round it")
        editor.normal()
        editor.act("Send")
        editor.shows("Rounded too.", "Tax is in é😀")
        assert project.items(2, "user")[-1]["text"] == "Now round it"

        (folder,) = (project.home / "weft").rglob("documents")
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert {path.name: stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {
            "board.md": 0o600,
            "thread-2.md": 0o600,
        }
        assert project.git("status", "--porcelain") == f" M {CART}\n"
        editor.type(":wqa\r")
        editor.until(lambda: editor.has_ended, "Helix's end")
        editor.until(lambda: not list(folder.glob("thread-*")), "the pages go")


def test_a_selection_starts_a_thread_whose_clash_is_answered_in_the_code(helix, project):
    script = project.model.script("Count twice", *project.keep_marking("Cart.count", "twice"))
    with helix() as editor:
        wait_for_server(editor, project)
        editor.type(":reload\r")
        editor.search("# counted")
        editor.type("xx")
        editor.act("Write an instruction")
        editor.shows("lines 18-19")
        editor.type("iCount twice")
        editor.shows("Count twice")
        editor.normal()
        editor.act("Send")
        script.wait_until_heard("return len(self.items)", 60)
        editor.shows("Who goes first?")

        editor.type(f":open {CART}\r")
        editor.search("def count")
        editor.type("A  # mine")
        editor.shows("# mine")
        editor.normal()
        editor.act("This first")
        project.wait_for(2, lambda card: card.get("waiting", {}).get("reason") == "unsaved")
        editor.act("Save and continue")
        project.wait_for_column(2, "review")
        assert all(comment in project.read() for comment in ("# mine", "# counted", "# twice"))


def test_a_cards_changes_are_reviewed_and_committed(helix, project):
    card, script = project.start(
        "Add tax", project.mark("Cart.total", "tax"), project.mark("receipt", "noise")
    )
    project.wait_for_column(card, "review")
    with helix() as editor:
        editor.until(lambda: "●" in editor.screen(), "a diagnostic")
        editor.type(" B")
        editor.search("#1 Add")
        editor.shows("+2 -0")
        editor.act("Review its changes")
        editor.search("# noise")
        editor.act("Reject")
        editor.hides("# noise")
        editor.search("# tax")
        editor.act("Keep")
        editor.shows("Cart.total · turn 1 · kept")
        editor.act("Comment on this hunk")
        editor.shows("A comment on shop/cart.py:15")
        editor.type("iSay which")
        editor.shows("Say which")
        editor.normal()
        editor.act("Send")
        editor.shows("- shop/cart.py:15 Say which")
        script.add(edit(project.path(), "# tax", "# sales tax"))
        editor.act("Send review")
        editor.shows("# sales tax", "finished")
        assert "Say which" in script.heard and "+    # noise" in script.heard

        project.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n")
        project.path(".git/hooks/pre-commit").chmod(0o755)
        editor.act("Commit and move to Done")
        editor.until(lambda: editor.screen().count("hook refused") == 2, "the refusal, on the page too")
        project.path(".git/hooks/pre-commit").unlink()
        editor.act("Commit…")
        editor.shows("The commit of #1")
        editor.type("A to the total")
        editor.shows("Add tax to the total")
        editor.normal()
        editor.act("Commit")
        editor.shows("Nothing is uncommitted")
        assert project.git("show", "--format=%B", "--numstat").split() == (
            f"Add tax to the total 1 0 {CART}".split()
        )
