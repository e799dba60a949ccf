"""Who is told what, and when marks come and go."""

import asyncio

import pytest

from weft_ls.authorship import PERSON, Version
from weft_ls.gate import importers

CART, APP = "shop/cart.py", "app.py"
FILES = {
    CART: "def total(items):\n    return sum(items)\n\n\ndef count(items):\n    return len(items)\n",
    APP: "from shop.cart import total\n\n\ndef old():\n    return total([])\n\n\ndef new():\n    return 0\n",
}
USE = (APP, "return 0", "# total\n    return total([1])")
CHANGE = (CART, "total(items)", "total(items, tax)")
MARKED = [("new", "total", 1)]


async def both(bench, **options):
    await bench.start(FILES, **options)
    return bench.card("Add tax"), bench.card("Report")


@pytest.mark.parametrize("git", [True, False])
async def test_a_user_is_told_once_and_its_own_use_is_marked_until_it_is_mended(bench, git):
    changer, user = await both(bench, git=git)
    bystander = bench.card("Count")
    await bystander.edit(APP, "def old():", "def other(total):\n    return total()\n\n\ndef old():")
    assert await user.edit(*USE) == ""
    assert await changer.edit(*CHANGE) == ""
    heard = await user.hears()
    assert "Add tax changed the signature of total in shop/cart.py" in heard
    assert "from `total(items)` to `total(items, tax)`" in heard and "at app.py:14," in heard
    assert bench.marks(APP) == MARKED
    assert await bystander.hears() == ""

    assert await user.edit(APP, "# total\n", "# total\n    print()\n") == ""
    assert bench.marks(APP) == MARKED
    assert await user.edit(APP, "total([1])", "total([1], 2)") == ""
    assert bench.ripples.marked_files() == set()


async def test_a_use_written_later_is_told_while_the_change_is_uncommitted_even_across_a_restart(bench):
    changer, _ = await both(bench)
    await changer.edit(*CHANGE)
    changer.end_turn()
    await bench.restart()
    user = bench.card("Later")
    assert await user.edit(APP, "def new():\n", "def new():\n    print()\n") == ""
    assert "no longer fits" in await user.edit(*USE)
    user.end_turn()
    await bench.restart()
    await bench.until_marks(APP, MARKED)

    bench.commit(".")
    await bench.until_marks(APP, [])
    assert await bench.card("Last").edit(APP, "total([])", "total([2])") == ""


async def test_a_mark_outlasts_the_commit_of_the_change_and_goes_with_a_revert(bench):
    changer, user = await both(bench)
    await user.edit(*USE)
    user.end_turn()
    await changer.edit(*CHANGE)
    changer.end_turn()
    await bench.until_marks(APP, MARKED)
    assert await user.hears() == ""
    bench.commit(CART)
    await bench.workspace.follower.catch_up()
    await bench.card("Other").edit(APP, "def old():", "def older():")
    assert bench.marks(APP) == MARKED
    bench.git("checkout", "--quiet", "HEAD~", "--", CART)
    await bench.until_marks(APP, [])


async def test_marks_leave_and_return_with_a_stash(bench):
    changer, user = await both(bench)
    await user.edit(*USE)
    await changer.edit(*CHANGE)
    await bench.until_marks(APP, MARKED)
    bench.git("stash", "--quiet")
    await bench.until_marks(APP, [])
    bench.git("stash", "pop", "--quiet")
    await bench.until_marks(APP, MARKED)


async def test_taking_a_change_back_clears_its_marks_and_warns_whoever_had_adapted(bench):
    changer, user = await both(bench)
    await user.edit(*USE)
    await changer.edit(*CHANGE)
    adapter = bench.card("Adapt")
    assert await adapter.edit(APP, "total([])", "total([], 1)") == ""
    await user.hears()
    await changer.edit(CART, "total(items, tax)", "total(items)")
    assert "to `total(items)`" in await adapter.hears()
    assert await user.hears() == ""
    assert bench.marks(APP) == [("old", "total", 0)]


async def test_a_use_that_still_fits_is_marked_only_for_the_turn(bench):
    changer, user = await both(bench)
    await user.edit(*USE)
    await changer.edit(CART, "total(items)", "total(items, tax=0)")
    assert "Check that your code" in await user.hears()
    assert bench.marks(APP) == MARKED
    user.end_turn()
    await bench.until_marks(APP, [])


async def test_a_change_made_while_the_file_was_broken_is_not_lost(bench):
    changer, user = await both(bench)
    await user.edit(*USE)
    for _ in range(2):
        heard = await changer.edit(CART, "total(items):", "total(items, tax:")
        assert "shop/cart.py with a syntax error at line 1" in heard
        assert await changer.edit(CART, "len(items)", "len(items) ") == ""
        assert await user.hears() == ""
        await changer.edit(CART, "total(items, tax:", "total(items):")
    await changer.edit(CART, "total(items):", "total(items, tax:")
    assert await changer.edit(CART, "tax:", "tax):") == ""
    assert "`total(items, tax)`" in await user.hears()


async def test_the_persons_save_is_a_change_too(bench):
    await bench.start(FILES)
    user = bench.card("Report")
    await user.edit(*USE)
    file, ledger = bench.file(CART), bench.workspace.ledger
    await ledger.reconcile(file)
    await ledger.write(file, Version(FILES[CART].replace(*CHANGE[1:]).encode(), PERSON))
    bench.workspace.follower.follow(file)
    await bench.until_marks(APP, MARKED)
    assert "The person changed the signature of total" in await user.hears()


async def test_another_worktree_is_not_disturbed(bench):
    changer, _ = await both(bench)
    bench.git("worktree", "add", "--quiet", str(bench.root / "other"))
    await changer.edit(*CHANGE)
    assert await bench.card("Apart", bench.root / "other").edit(*USE) == ""


@pytest.mark.parametrize("git", [True, False])
async def test_a_rename_names_the_imports_that_it_broke(bench, git):
    scripts = {"web/cart.ts": "export const total = 1;\n", "web/é.ts": 'import { total } from "./cart.js";\n'}
    await bench.start(FILES | scripts | {"other.py": "from elsewhere import total\n"}, git=git)
    bench.write("untracked.py", "\nfrom shop.cart import count, total\n")
    changer, user = bench.card("Rename"), bench.card("Report")
    await user.edit(*USE)
    heard = await changer.edit(CART, "def total", "def sum_up")
    assert "renamed total to sum_up in shop/cart.py, which breaks the import at" in heard
    assert "app.py:1 (which #2 Report is editing), untracked.py:2." in heard
    assert "renamed total to sum_up" in await user.hears()
    assert "import at web/é.ts:1." in await changer.edit("web/cart.ts", "export ", "")


async def test_in_a_large_tree_the_agent_goes_on_and_hears_of_broken_imports_later(bench, monkeypatch):
    monkeypatch.setattr(importers, "_LARGE_INDEX_BYTES", 0)
    may_search, search = asyncio.Event(), importers._files_mentioning

    async def slow_search(*arguments):
        await may_search.wait()
        return await search(*arguments)

    monkeypatch.setattr(importers, "_files_mentioning", slow_search)
    changer, _ = await both(bench)
    assert await changer.edit(CART, "def total", "def sum_up") == ""
    changer.end_turn()
    may_search.set()
    while not bench.workspace.store.value("SELECT 1 FROM inbox"):
        await bench.workspace.events.next_ring()
    bench.workspace.inbox.end_turn(changer.key)
    assert "which breaks the import at app.py:1." in await changer.hears()


async def test_a_deleted_file_breaks_its_importers(bench):
    changer, _ = await both(bench)
    (bench.folder / CART).unlink()
    bench.ripples.wrote(changer.key, bench.file(CART), FILES[CART].encode(), None)
    assert "deleted shop/cart.py, which breaks the import at app.py:1." in await changer.hears()


async def test_failures_are_put_down_to_the_cards_that_edit_their_files(bench):
    twins = {"tools/shop/cart.py": "", "go/a/a_test.go": "", "go/b/a_test.go": ""}
    await bench.start(FILES | twins)
    editor, tester = bench.card("Add tax"), bench.card("Test")
    await editor.edit(*CHANGE)
    await editor.edit("go/a/a_test.go", "", "package a\n")
    await tester.edit(APP, "return 0", "return 1")
    errors = "shop/cart.py:2: error: No\nshop/cart.py:5: error: No\napp.py:1: error: No\n"
    said = "That run has failures in shop/cart.py (lines 2 and 5), being edited by #1 Add tax."
    for _ in range(2):
        assert said in await tester.ran("mypy . | tail", errors, failed=False)
    assert "(line 2)" in await tester.ran("cd shop && mypy .", "cart.py:2: error: No")
    assert "(line 2)" in await tester.ran("mypy", f"{bench.folder}/shop/cart.py:2: error: No")
    assert await tester.ran("cd tools && mypy .", errors) == ""
    assert await tester.ran("cat old.log", errors) == ""
    go = "--- FAIL: TestA\n    a_test.go:1: no\nFAIL\texample.com/go/{}\t0.1s\n"
    assert "go/a/a_test.go (line 1)" in await tester.ran("go test ./...", go.format("a"))
    assert await tester.ran("go test ./...", go.format("b")) == ""
    assert "shop/cart.py" not in await editor.ran("mypy .", errors)
    editor.end_turn()
    assert await tester.ran("mypy .", errors) == ""


async def test_the_common_edit_starts_no_worker_and_a_slow_look_holds_the_agent_only_once(bench):
    changer, _ = await both(bench)
    await changer.edit(CART, "sum(items)", "sum(items) + 1")
    assert bench.ripples._worker.pid is None
    async with bench.ripples._worker._turn:
        bench.ripples.patience_seconds = 0
        assert await changer.edit(CART, "+ 1", "+") == ""
        bench.ripples.patience_seconds = 3600
        assert await changer.hears() == ""
    while not bench.workspace.transcript.page(1, 10, None)[0]:
        await bench.workspace.events.next_ring()
    assert "syntax error" in await changer.hears()


async def test_a_use_is_marked_though_its_claim_had_yet_to_come_to_rest(bench):
    changer, user = await both(bench)
    async with bench.workspace.follower._one_at_a_time:
        await user.edit(*USE)
        user.end_turn()
        await changer.edit(*CHANGE)
        await bench.until_marks(APP, MARKED)
