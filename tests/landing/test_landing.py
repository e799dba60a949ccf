"""Landing with real git, in the repositories and states that people have."""

import os
import random

import pytest

from weft_ls.protocol.errors import Refused
from weft_ls.review.hooks import Troubled


def module(*imports, **values):
    functions = [f"def {name}():\n    first = 0\n    return {value}\n" for name, value in values.items()]
    return "\n\n".join(["".join(f"import {name}\n" for name in imports), *functions])


BASE = module("os", a=0, b=0, c=0)


async def test_commits_are_replayed_with_their_authors_and_follow_a_rename(dock):
    dock.begin({"m.py": BASE})
    folder = await dock.worktree(1)
    dock.put(folder, {"m.py": module("os", "re", a=1, b=0, c=0)})
    dock.git("-C", folder, "commit", "--quiet", "-am", "First", "--author=Sam <sam@example.invalid>")
    dock.put(folder, {"m.py": module("os", "re", a=1, b=2, c=0)})
    dock.save(dock.folder, "Rename", {"m.py": None, "größe/m n.py": module("os", "sys", a=0, b=0, c=3)})
    await dock.land(1)
    assert dock.subjects() == ["One", "First", "Rename", "Begin"]
    assert dock.git("log", "-1", "--format=%an", "HEAD^") == "Sam\n"
    imports, _, rest = dock.read("größe/m n.py").partition("\n\n")
    assert (sorted(imports.split()[1::2]), rest) == (["os", "re", "sys"], module(a=1, b=2, c=3)[1:])
    assert dock.git("status", "--porcelain") == "" and not (dock.folder / "m.py").exists()


async def test_links_modes_binaries_and_a_file_that_becomes_a_folder_land(dock):
    dock.begin({"run.sh": "true\n", "conf": "a\n", "old/x.txt": "x\n", "logo.png": b"\0a"})
    folder = await dock.worktree(1, {"conf": None, "conf/main": "b\n", "old/x.txt": None, "logo.png": b"\0b"})
    (folder / "old").rmdir()
    (folder / "old").symlink_to("./conf")
    (folder / "run.sh").chmod(0o755)
    dock.put(dock.folder, {"old/mine.txt": "mine\n", "run.sh": "true\nfalse\n"})
    with pytest.raises(Troubled, match=r"old/mine\.txt is in the way of old"):
        await dock.land(1)
    dock.put(dock.folder, {"old/mine.txt": None})
    await dock.land(1)
    assert (dock.read("old/main"), dock.read("logo.png"), dock.read("run.sh")) == (
        "b\n",
        "\0b",
        "true\nfalse\n",
    )
    assert os.access(dock.folder / "run.sh", os.X_OK) and dock.git("status", "--porcelain") == " M run.sh\n"


async def test_line_endings_are_kept_under_autocrlf(dock):
    dock.git("config", "core.autocrlf", "true")

    def crlf(a, b):
        return module("os", a=a, b=b).replace("\n", "\r\n")

    dock.begin({"m.py": crlf(0, 0)})
    await dock.worktree(1, {"m.py": crlf(1, 0)})
    dock.put(dock.folder, {"m.py": crlf(0, 2)})
    await dock.land(1)
    assert (dock.read("m.py"), dock.at_head("m.py")) == (crlf(1, 2), module("os", a=1, b=0))


@pytest.mark.parametrize(
    ("path", "mine", "named"),
    [
        ("m.py", BASE.replace("first = 0", "first = 9", 1), r"changes to a in m\.py"),
        ("m.py", None, r"m\.py"),
        ("new.txt", "mine\n", r"changes to new\.txt"),
    ],
)
async def test_uncommitted_work_in_the_same_symbol_refuses_and_nothing_changes(dock, path, mine, named):
    dock.begin({"m.py": BASE})
    await dock.worktree(1, {"m.py": module("os", a=1, b=0, c=0), "new.txt": "theirs\n", "other.txt": ""})
    dock.put(dock.folder, {path: mine})
    before = dock.git("status", "--porcelain") + dock.git("diff")
    with pytest.raises(Troubled, match=named):
        await dock.land(1)
    assert dock.git("status", "--porcelain") + dock.git("diff") == before and dock.subjects() == ["Begin"]


async def test_what_git_would_merge_wrongly_is_a_conflict_that_cannot_land_unread(dock):
    dock.begin({"m.py": BASE})
    folder = await dock.worktree(1, {"m.py": module("os", d=1, a=0, b=0, c=0)})
    dock.save(dock.folder, "Add d", {"m.py": module("os", a=0, b=0, c=0, d=2)})
    assert (await dock.trial(1)).text == "Conflicts with main: d in m.py."
    with pytest.raises(Troubled, match=r"both changed d in m\.py"):
        await dock.land(1)
    assert all(words in (folder / "m.py").read_text() for words in ("return 1", "return 2", "<<<<<<< "))
    assert (await dock.trial(1)).state == "conflicts"
    with pytest.raises(Troubled, match="still conflict markers"):
        await dock.land(1)
    dock.put(folder, {"m.py": module("os", a=0, b=0, c=0, d=3)})
    await dock.land(1)
    assert dock.read("m.py") == module("os", a=0, b=0, c=0, d=3)


async def test_a_binary_conflict_leaves_the_worktree_alone_and_a_union_merges(dock):
    dock.begin({".gitattributes": "NEWS merge=union\n", "NEWS": "a\n", "logo.png": b"\0a"})
    folder = await dock.worktree(1, {"NEWS": "a\nb\n", "logo.png": b"\0b"})
    dock.save(dock.folder, "Later", {"NEWS": "a\nc\n", "logo.png": b"\0c"})
    with pytest.raises(Troubled, match=r"both changed logo\.png, .* `git rebase main`"):
        await dock.land(1)
    assert dock.git("-C", folder, "status", "--porcelain") == " M NEWS\n M logo.png\n"
    dock.put(folder, {"logo.png": b"\0c"})
    await dock.land(1)
    assert dock.read("NEWS") == "a\nc\nb\n"


async def test_a_commit_that_the_base_dropped_is_not_brought_back(dock):
    dock.begin({"m.py": BASE})
    dock.save(dock.folder, "Mistake", {"password.txt": "x\n"})
    await dock.worktree(1, {"m.py": module("os", a=1, b=0, c=0)})
    dock.git("reset", "--quiet", "--hard", "HEAD^")
    await dock.land(1)
    assert dock.subjects() == ["One", "Begin"] and dock.git("ls-files") == "m.py\n"


async def test_a_commit_that_arrives_during_the_check_is_built_on_and_checked(dock):
    dock.begin({"m.py": BASE})
    await dock.worktree(1, {"new.txt": "new\n"})
    arrive = (
        "test -e late.txt || (cd $WEFT_MAIN_CHECKOUT && touch late.txt && git add . && git commit -qm Late)"
    )
    await dock.land(1, check=arrive)
    assert dock.subjects() == ["One", "Late", "Begin"] and dock.git("status", "--porcelain") == ""


async def test_a_base_that_is_not_checked_out_moves_alone_unless_it_is_being_rebased(dock):
    dock.begin({"m.py": BASE})
    dock.git("branch", "--move", "trunk")
    await dock.worktree(1, {"new.txt": "new\n"})
    dock.git("-c", "sequence.editor=echo break >", "rebase", "--quiet", "--interactive", "HEAD")
    with pytest.raises(Refused, match="rebase of trunk is under way"):
        await dock.land(1)
    dock.git("rebase", "--abort")
    dock.git("switch", "--quiet", "--create", "elsewhere")
    await dock.land(1)
    assert dock.subjects("trunk") == ["One", "Begin"] and not (dock.folder / "new.txt").exists()


async def test_a_card_that_builds_on_another_s_branch_follows_it_to_its_base(dock):
    dock.begin({"m.py": BASE})
    dock.save(await dock.worktree(1), "First", {"m.py": module("os", a=1, b=0, c=0)})
    await dock.worktree(2, {"m.py": module("os", a=2, b=0, c=0)}, base="weft/1-one")
    dock.save(dock.folder, "Later", {"m.py": module("os", a=0, b=0, c=3)})
    for card in (1, 2):
        await dock.closer.close(card, dock.environment)
    assert dock.subjects() == ["Two", "First", "Later", "Begin"]
    assert dock.read("m.py") == module("os", a=2, b=0, c=3)


async def test_hooks_apply_and_a_refusal_leaves_the_work_uncommitted(dock):
    dock.begin({"m.py": BASE})
    folder = await dock.worktree(1, {"new.txt": "BAD\n"})
    dock.hook(
        "pre-commit", "grep BAD new.txt && exit 1; grep -q tidy new.txt || { echo tidy >> new.txt; exit 1; }"
    )
    with pytest.raises(Troubled, match="BAD"):
        await dock.land(1)
    assert dock.git("-C", folder, "status", "--porcelain") == "?? new.txt\n"
    dock.put(folder, {"new.txt": "good\n"})
    await dock.land(1)
    assert dock.read("new.txt") == "good\ntidy\n"


@pytest.mark.parametrize("seed", range(6))
async def test_a_trial_foretells_its_landing_and_no_one_s_value_is_lost(dock, seed):
    chance, names = random.Random(seed), "abcdefgh"
    committed = dict.fromkeys(names, 0)
    dock.begin({"m.py": module("os", **committed)})
    changes = {card: dict.fromkeys(chance.sample(names, 2), card) for card in (1, 2, 3)}
    for card, own in changes.items():
        await dock.worktree(card, {"m.py": module("os", f"lib{card}", **committed | own)})
    mine = {chance.choice(names): 9}
    dock.put(dock.folder, {"m.py": module("os", **committed | mine)})
    for card in chance.sample(list(changes), 3):
        fought = sorted(name for name in changes[card] if committed[name])
        conflicts = (await dock.trial(card)).conflicts
        assert [name for each in conflicts if each.card is None for name in each.symbols] == fought
        if fought or changes[card].keys() & mine:
            with pytest.raises(Troubled):
                await dock.land(card)
        else:
            await dock.land(card)
            committed |= changes[card]
            assert f"import lib{card}\n" in dock.read("m.py")
        assert dock.at_head("m.py").endswith(module(**committed)) and dock.read("m.py").endswith(
            module(**committed | mine)
        )
