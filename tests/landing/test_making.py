"""What a worktree holds when it is made, and what is kept when it is removed."""

import asyncio
import shutil
from pathlib import Path

import pytest

from weft_ls.board.landing import landing_order, new_branch
from weft_ls.landing import includes
from weft_ls.landing.queue import CHECKING
from weft_ls.protocol.agent_ports import AgentError
from weft_ls.protocol.cards import Conflict, Convergence
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.workspace.worktree_environment import in_worktree
from weft_ls.workspace.worktrees import WorktreeRecord


@pytest.mark.parametrize(
    ("title", "taken", "expected"),
    [
        ("Fix: the ~login^ [café].lock", [], "weft/7-fix-the-login-cafe-lock"),
        ("修复", [], "weft/7"),
        ("Tax", ["Weft/7-Tax", "weft/7-tax-2/old"], "weft/7-tax-3"),
        ("Tax", ["weft"], "weft-7-tax"),
    ],
)
def test_a_branch_s_name_is_valid_and_new(title, taken, expected):
    assert new_branch(7, title, taken) == expected


def test_the_order_lands_the_most_before_any_needs_its_thread():
    def trial(*rivals, check=None):
        conflicts = [Conflict(card=rival, path="m.py", symbols=[]) for rival in rivals]
        return Convergence(state="conflicts", text="", conflicts=conflicts, check=check)

    trials = {1: trial(3, 4), 2: trial(None), 3: trial(1), 4: trial(1), 5: trial(check="failed"), 6: trial()}
    assert landing_order(trials) == [6, 3, 4, 1, 2, 5]


def test_nothing_of_the_main_checkout_s_environment_is_used():
    worktree = WorktreeRecord(folder="/trees/shop-1", port=21000)
    inside = {
        "VIRTUAL_ENV": "/shop/.venv",
        "PATH": "/shop/.venv/bin:/shopping:/bin",
        "PYTHONPATH": "/shop/src",
    }
    outside = {"VIRTUAL_ENV": "/envs/shop", "PATH": "/envs/shop/bin:/bin", "POETRY_ACTIVE": "1"}
    moved, left = (in_worktree(each, worktree, Path("/shop")) for each in (inside, outside))
    assert (moved["PATH"], moved["PYTHONPATH"]) == (
        "/trees/shop-1/.venv/bin:/shopping:/bin",
        "/trees/shop-1/src",
    )
    assert left["PATH"] == "/bin" and not {"VIRTUAL_ENV", "POETRY_ACTIVE"} & {*moved, *left}


@pytest.mark.parametrize(
    ("listing", "expected"),
    [
        (b"\xef\xbb\xbf.env\r\nnode_modules/ \r\n", [".env", "node_modules", "web/.env"]),
        (b"# all\n*", [".env", "build/keep.json", "build/out.o", "node_modules", "web/.env"]),
        (b"/.env\nbuild/*.json\nplain.txt", [".env", "build/keep.json"]),
        (b"build/*\n!build/out.o\n", ["build/keep.json"]),
    ],
)
async def test_only_what_is_listed_and_ignored_is_included(dock, listing, expected):
    dock.begin(
        {".gitignore": ".env\nnode_modules/\nbuild/\n.venv\n", "web/app.js": "", ".worktreeinclude": listing}
    )
    names = ".env web/.env node_modules/a/b.js build/keep.json build/out.o plain.txt"
    dock.put(dock.folder, dict.fromkeys([*names.split(), ".venv/pyvenv.cfg", "build/env/pyvenv.cfg"], ""))
    assert await includes.listed(dock.folder) == expected


async def test_a_copied_file_never_lands_and_an_edit_to_it_outlives_the_worktree(dock):
    dock.begin({".gitignore": ".env\n", ".worktreeinclude": ".env\n"})
    dock.put(dock.folder, {".env": "KEY=1\n"})
    folder = await dock.worktree(1, {"a.txt": "a\n"})
    dock.git("-C", folder, "add", "--force", ".env")
    dock.save(folder, "Forced", {".gitignore": ""})
    dock.put(folder, {".env": "KEY=2\n", "b.txt": "b\n"})
    await dock.land(1)
    assert ".env\n" not in dock.git("log", "--format=", "--name-only") and dock.read(".env") == "KEY=1\n"
    assert dock.subjects() == ["One", "Forced", "Begin"]
    await dock.harbour.remove(1)
    assert [kept.read_text() for kept in dock.folder.parent.glob("kept/*/.env")] == ["KEY=2\n"]


async def test_a_spare_is_taken_as_it_was_set_up_unless_that_is_out_of_date(dock):
    dock.begin({".gitignore": "log\n.env\n", ".worktreeinclude": ".env\n"})
    dock.put(dock.folder, {".env": "old\n"})
    dock.settings('worktree_setup = "echo $PORT | tee -a log >> .env"')

    filled = dock.harbour.keeper.spares._filling.drain

    async def take(card):
        await filled()
        [spare] = dock.workspace.worktrees.spares()
        folder = await dock.worktree(card)
        assert str(folder) == spare.folder
        return spare, (folder / ".env").read_text(), len((folder / "log").read_text().split())

    await dock.worktree(1)
    spare, *seen = await take(2)
    assert seen == [f"old\n{spare.port}\n", 1] and abs(dock.workspace.worktrees.of(1).port - spare.port) >= 10
    with pytest.raises(Refused, match="taken"):
        await dock.harbour.keeper.spares.remove(spare)

    await filled()
    dock.put(dock.folder, {".env": "newer\n"})
    spare, *seen = await take(3)
    assert seen == [f"newer\n{spare.port}\n", 2]

    await filled()
    dock.save(dock.folder, "Later", {"later.txt": ""})
    spare, *seen = await take(
        dock.workspace.cards.add(dock.workspace.cards.get(1).model_copy(update={"folder": "/"}))
    )
    assert seen == [f"newer\n{spare.port}\n", 2] and Path(spare.folder, "later.txt").exists()


async def test_a_submodule_is_there_and_its_changes_land_and_are_kept(dock, tmp_path):
    library = tmp_path / "library"
    dock.git("init", "--quiet", library)
    dock.save(library, "Library", {"l.txt": "0\n"})
    dock.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library, "vendor/lib")
    dock.begin({})
    shutil.rmtree(library)
    folder = await dock.worktree(1)
    assert (folder / "vendor/lib/l.txt").read_text() == "0\n"
    dock.put(folder, {"vendor/lib/l.txt": "1\n"})
    assert "git submodule update" in (await dock.land(1)).notes[0]
    dock.put(folder, {"vendor/lib/l.txt": "2\n"})
    await dock.harbour.remove(1)
    dock.git("submodule", "--quiet", "update")
    saved = dock.git("-C", "vendor/lib", "for-each-ref", "--format=%(refname)", "refs/weft/saved").split()
    assert {dock.git("-C", "vendor/lib", "show", f"{ref}:l.txt") for ref in saved} == {"1\n", "2\n"}
    assert dock.read("vendor/lib/l.txt") == "1\n" and not folder.exists()


async def test_removal_keeps_staged_work_and_clones_and_respects_a_lock(dock):
    dock.begin({"a.txt": "0\n"})
    folder = await dock.worktree(1, {"a.txt": "staged\n"})
    dock.git("-C", folder, "add", "a.txt")
    dock.git("init", "--quiet", folder / "clone")
    dock.save(folder / "clone", "Cloned", {"c.txt": "c\n"})
    dock.put(folder, {"a.txt": "typed\n"})
    dock.git("worktree", "lock", folder)
    with pytest.raises(Refused, match="locked"):
        await dock.harbour.remove(1)
    dock.git("worktree", "unlock", folder)
    await dock.harbour.remove(1)
    saved = dock.workspace.worktrees.of(1).saved
    assert [dock.git("show", f"{saved}{parent}:a.txt") for parent in ("", "^2")] == ["typed\n", "staged\n"]
    assert list(dock.folder.parent.glob("kept/*/clone/c.txt")) and not folder.exists()
    await dock.harbour.keeper.prepare(1, dock.environment)
    assert await dock.changes(1) == ["-0", "+typed"]


async def test_removal_keeps_ignored_texts_and_changed_copies_but_no_build_output(dock):
    dock.begin({".gitignore": "*.local\n*.o\nbuild/\nconf/\n", ".worktreeinclude": "conf/\n"})
    dock.put(dock.folder, {"conf/same": "0\n", "conf/edited": "0\n"})
    typed = {"web/.env.local": "KEY=1\n", "conf/edited": "mine\n", "conf/new": "new\n"}
    folder = await dock.worktree(1, typed | {"a.o": b"\0", "build/page.html": "built\n"})
    dock.git("init", "--quiet", folder / "clone")
    dock.save(folder / "clone", "Cloned", {"c.txt": "c\n"})
    dock.save(folder, "With the clone")
    await dock.harbour.remove(1)
    assert dock.kept() == typed | {"clone/c.txt": "c\n"}


async def test_a_worktree_stays_under_a_turn_and_its_guests_go_to_the_main_checkout(dock):
    dock.begin({"web/a.txt": "0\n"})
    folder, cards = await dock.worktree(1), dock.workspace.cards
    with cards.changing(2) as guest:
        guest.folder, guest.state = str(folder / "web"), "working"
    with pytest.raises(Refused, match="#2 Two is working in the worktree of card 1"):
        await dock.harbour.remove(1)
    with cards.changing(2) as guest:
        guest.state = "finished"

    async with dock.harbour.keeper.locks[1]:
        removal = asyncio.create_task(dock.harbour.clear_away(1))
        await asyncio.sleep(0)
        with cards.changing(1) as record:
            record.queue(0)
    assert "has begun another turn" in (await removal)[0] and folder.exists()
    await dock.harbour.remove(1)
    assert cards.get(2).folder == str(dock.folder / "web") and "now works in" in dock.notes(2)


async def test_branches_of_a_remote_without_common_history_or_renamed(dock):
    dock.begin({"a.txt": "0\n"})
    dock.git("remote", "add", "origin", dock.folder)
    dock.save(dock.folder, "Theirs", {"b.txt": "b\n"})
    dock.git("update-ref", "refs/remotes/origin/topic", "HEAD")
    dock.git("reset", "--quiet", "--hard", "HEAD^")
    for base in ("topic", "origin/topic"):
        with pytest.raises(Misuse, match="`git branch topic origin/topic`"):
            await dock.worktree(1, base=base)
    folder = await dock.worktree(1, branch="topic")
    assert dock.git("rev-parse", "--abbrev-ref", "topic@{upstream}") == "origin/topic\n"
    dock.git("branch", "--move", "topic", "renamed")
    await dock.land(1)
    assert dock.subjects() == ["Theirs", "Begin"] and (folder / "b.txt").exists()

    dock.git("branch", "pages", dock.git("commit-tree", "-m", "Apart", "HEAD^{tree}").strip())
    with pytest.raises(AgentError, match="pages has no commit in common with main"):
        await dock.worktree(2, branch="pages")


async def test_a_trial_redoes_only_what_changed(dock, monkeypatch):
    dock.begin({"a.txt": "0\n"})
    for card in (1, 2, 3):
        await dock.worktree(card, {"a.txt": f"{card}\n"})
    await dock.trial(1)
    trace = dock.folder.parent / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))
    await dock.harbour.converger.refresh()
    assert not trace.exists()
    dock.save(dock.folder, "Later", {"b.txt": ""})
    await dock.harbour.converger.refresh()
    assert not {"status", "cat-file", "hash-object"} & set(trace.read_text().split())
    assert [each.card for each in dock.workspace.worktrees.trials[1].convergence.conflicts] == [2, 3]


async def test_trials_go_on_during_another_card_s_check(dock):
    dock.begin({"a.txt": "0\n"})
    await dock.worktree(1, {"a.txt": "1\n"})
    await dock.trial(1)
    dock.workspace.reviews.show_closing(1, CHECKING)
    await dock.worktree(2, {"a.txt": "2\n"})
    await dock.harbour.converger.refresh()
    assert dock.workspace.worktrees.trials[2].convergence.text == "Conflicts with #1 One: a.txt."


async def test_a_trial_touches_no_work_tree(dock):
    dock.begin({"a.txt": "0\n"})
    folders = [await dock.worktree(card, {"a.txt": f"{card}\n", "new.txt": ""}) for card in (1, 2)]

    def state():
        paths = [
            *dock.folder.glob(".git/**/index"),
            *(path for folder in folders for path in folder.iterdir()),
        ]
        return {path: path.stat().st_mtime_ns for path in paths}

    before = state()
    assert (await dock.trial(1)).text == "Conflicts with #2 Two: a.txt." and state() == before
