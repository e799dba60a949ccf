"""What happens while a commit or an undo is under way."""

import asyncio
import os
import resource
import signal

import pytest

from tests.review.test_commit import APP, TEXT, three_authors
from weft_ls.protocol.errors import Refused
from weft_ls.review.hooks import Troubled
from weft_ls.review.planning import draft_message


async def test_a_commit_does_not_follow_the_person_to_another_branch(bench):
    await three_authors(bench)
    with pytest.raises(Refused, match="from main to other"):
        await bench.commit(1, check=f"git -C '{bench.folder}' switch -qC other")
    assert bench.git("rev-list", "--count", "--all") == "1\n"


async def test_lines_that_are_being_committed_cannot_be_undone_meanwhile(bench):
    await three_authors(bench)
    gate, checking = bench.folder.parent / "gate", asyncio.Event()
    os.mkfifo(gate)
    commit = asyncio.create_task(bench.commit(1, check=f"cat '{gate}'", progress=lambda _: checking.set()))
    await checking.wait()
    try:
        with pytest.raises(Refused, match="being committed"):
            await bench.undo(1)
        await bench.undo(2)
    finally:
        await asyncio.to_thread(gate.write_text, "")
        await commit
    assert await bench.changes(1) == []
    assert bench.git("diff", "--numstat").split() == ["1", "1", APP]


async def test_a_save_that_comes_while_an_undo_is_worked_out_is_kept(bench, monkeypatch):
    await three_authors(bench)
    await bench.write(1, "a_first.txt", "new\n")
    saved, touched = bench.read(APP) + "# saved\n", bench.workspace.parser.touched

    async def slowly(path, *texts):
        if path == APP:
            (bench.folder / APP).write_text(saved)
        return await touched(path, *texts)

    monkeypatch.setattr(bench.workspace.parser, "touched", slowly)
    with pytest.raises(Refused, match="changed just now"):
        await bench.undo(1)
    assert (bench.read(APP), bench.read("a_first.txt")) == (saved, "new\n")


async def test_a_write_that_fails_half_way_leaves_the_file_whole(bench):
    long = TEXT + "# padding\n" * 400_000
    bench.begin({APP: long})
    await bench.write(1, APP, TEXT)
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, limits[1]))
    try:
        with pytest.raises(Refused, match="cannot be written"):
            await bench.undo(1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert (bench.read(APP) == TEXT, bench.git("status", "--short")) == (True, f" M {APP}\n")


async def test_a_refused_commit_keeps_its_message_for_the_next_try(bench):
    await three_authors(bench)
    with pytest.raises(Troubled):
        await bench.commit(1, message="Written with care", check="false")
    await bench.commit(1)
    assert bench.git("log", "-1", "--format=%s") == "Written with care\n"
    assert draft_message(bench.workspace, [bench.workspace.cards.get(1)]) == "One"


async def test_no_empty_commit_is_made_when_a_hook_takes_everything_back(bench):
    await three_authors(bench)
    bench.hook("pre-commit", "git checkout HEAD -- .")
    with pytest.raises(Troubled, match="nothing to commit"):
        await bench.commit(1)
    assert (bench.git("rev-list", "--count", "HEAD"), "'one'" in bench.read(APP)) == ("1\n", True)


async def test_the_scratch_checkout_is_never_the_work_tree(bench):
    await three_authors(bench)
    (bench.folder / "untracked").touch()
    bench.git("config", "core.worktree", str(bench.folder))
    bench.git("config", "extensions.worktreeConfig", "true")
    bench.hook("pre-commit", "git add --all")
    before = bench.read(APP)
    await bench.commit(1)
    assert (bench.read(APP), (bench.folder / "untracked").exists()) == (before, True)
    assert bench.at_head(APP) == TEXT.replace("return 1", "return 'one'")
