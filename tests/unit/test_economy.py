"""What keeps the host quick, held by the work that it does and never by a clock."""

import asyncio
import contextlib
import random
import shutil
from types import SimpleNamespace

import pytest
import watchfiles

from tests.support.bench import Bench
from weft_ls.claims import File
from weft_ls.system import schema
from weft_ls.system.background import Background
from weft_ls.system.store import Store
from weft_ls.threads import pool
from weft_ls.workspace import follower
from weft_ls.workspace.dirt import DirtFinder
from weft_ls.workspace.events import Events
from weft_ls.workspace.lull import Lull

_FOLDERS = ("a", "a/b", "a/b/c", "d", "d/e", "out", "out/deep", "d/out")


@pytest.fixture
async def bench(tmp_path, monkeypatch):
    bench = Bench(tmp_path.resolve(), monkeypatch)
    bench.begin({".gitignore": "out/\n", "a/one.py": "A = 1\n", "a/b/two.py": "B = 1\n", "top.py": "C = 1\n"})
    yield bench
    await bench.close()


@pytest.fixture
async def finder(bench):
    with contextlib.closing(DirtFinder(bench.workspace.trees, str(bench.folder))) as finder:
        await finder.look()
        yield finder


@pytest.mark.parametrize("seed", range(2))
async def test_folders_come_move_and_go_with_no_write_missed_and_no_look_at_the_whole_tree(
    bench, finder, seed
):
    chance = random.Random(seed)
    for step in range(25):
        before = _contents(bench.folder)
        for _ in range(chance.randint(1, 2)):
            one, other = (bench.folder / name for name in chance.sample(_FOLDERS, 2))
            deed = chance.choice(["write", "write", "remove", "move"])
            if deed == "write":
                one.mkdir(parents=True, exist_ok=True)
                (one / "new.py").write_text(f"N = {step}\n")
            elif deed == "remove":
                shutil.rmtree(one, ignore_errors=True)
            else:
                with contextlib.suppress(OSError):
                    one.rename(other)
        changed = {path for path, _ in before.items() ^ _contents(bench.folder).items()}
        dirty = {line[3:] for line in bench.git("status", "--porcelain", "-uall").splitlines()}

        dirt = await finder.look()

        assert dirt.within is not None
        assert changed & dirty <= dirt.paths <= dirty


async def test_a_new_folder_is_asked_about_once_and_an_ignored_one_never(bench, finder):
    for name in ("fresh", "out"):
        (bench.folder / name / "inner").mkdir(parents=True)
    assert (await finder.look()).within == {"fresh"}
    assert (await finder.look()).within == set()

    for name in ("fresh", "out"):
        (bench.folder / name / "inner/made.py").write_text("D = 1\n")
    assert await finder.look() == ({"fresh/inner/made.py"}, {"fresh/inner/made.py"})


async def test_a_move_of_head_is_a_look_at_the_files_that_it_concerns(bench, finder):
    bench.begin({"top.py": "C = 2\n"})
    assert await finder.look() == (set(), {"top.py"})

    bench.git("reset", "--soft", "HEAD~")
    assert await finder.look() == ({"top.py"}, {"top.py"})
    assert await finder.look() == (set(), set())


async def test_the_watcher_is_brisk_only_for_live_claims_and_redraws_them_before_the_ledger_looks(
    bench, monkeypatch
):
    workspace, file = bench.workspace, File(str(bench.folder), "top.py")
    paces, batches = asyncio.Queue(), asyncio.Queue()

    async def watch(*folders, step, stop_event, **options):
        mine = asyncio.Queue()
        paces.put_nowait(step)
        batches.put_nowait(mine)
        while not stop_event.is_set():
            yield await mine.get()

    monkeypatch.setattr(watchfiles, "awatch", watch)
    await bench.write(1, "top.py", "C = 2\n")
    await bench.gatehouse.arbiter.request("card:1", file, frozenset({"C"}))
    background = Background()
    background.start(workspace.follower.run())
    assert await paces.get() == follower._BRISK_MILLISECONDS
    batch, cursor = await batches.get(), workspace.events.latest

    async with workspace.follower._one_at_a_time:
        file.location.write_text("\nC = 2\n")
        batch.put_nowait({(watchfiles.Change.modified, str(file.location))})
        await workspace.events.next_ring()
        assert workspace.events.since(cursor)[1]["file"] == {str(file.location)}
        assert not workspace.ledger.is_up_to_date(file)

    bench.gatehouse.arbiter.forget_unwritten("card:1", file, frozenset({"C"}))
    batch.put_nowait(set())
    assert await paces.get() == follower._IDLE_MILLISECONDS
    await background.cancel()


async def test_git_is_asked_what_it_tracks_only_when_the_index_has_changed(bench, monkeypatch):
    checkout = bench.workspace.trees.checkout_around(bench.folder)
    assert await checkout.tracked("a") == ["a/b/two.py", "a/one.py"]
    with monkeypatch.context() as patch:
        patch.setattr(checkout, "run", None)
        assert await checkout.tracked("a") == ["a/b/two.py", "a/one.py"]

    bench.git("mv", "a/one.py", "a/won.py")
    assert await checkout.tracked("a") == ["a/b/two.py", "a/won.py"]
    assert await checkout.tracked("top.py") == ["top.py"]


async def test_showing_waits_for_every_edit_under_way():
    lull = Lull(longest_seconds=3600)
    await lull.wait()
    lull.edit_began()
    lull.edit_began()
    waiting = asyncio.create_task(lull.wait())
    lull._count_off()
    await asyncio.sleep(0)
    await asyncio.sleep(0)
    assert not waiting.done()

    lull.edit_ended()
    await waiting


async def test_showing_does_not_wait_for_an_edit_that_never_ends():
    lull = Lull()
    lull.edit_began()
    async with asyncio.timeout(30):
        await lull.wait()


async def test_in_a_run_of_edits_readers_wake_once_for_many_changes_but_at_once_for_a_durable_one(tmp_path):
    store, in_a_run = Store(tmp_path / "store", schema.REPOSITORY), [False]
    events = Events(store, lambda: in_a_run[0])

    async def wakes_at_once(*, durable):
        reader = asyncio.create_task(events.next_ring())
        await asyncio.sleep(0)
        with store.transaction(durable=durable):
            events.publish("card", 1)
        woke = events._gathering is None
        await reader
        return woke

    assert await wakes_at_once(durable=False)
    in_a_run[0] = True
    assert not await wakes_at_once(durable=False)
    assert await wakes_at_once(durable=True)
    store.close()


def test_a_run_is_edits_that_follow_each_other_closely(monkeypatch):
    lull, now = Lull(), [100.0]
    monkeypatch.setattr("weft_ls.workspace.lull.time", SimpleNamespace(monotonic=lambda: now[0]))
    in_a_run = []
    for pause in (0, 2, 0.05, 0.05, 2):
        now[0] += pause
        lull.edit_began()
        in_a_run.append(lull.is_in_a_run())
    assert in_a_run == [False, False, True, True, False]


def _contents(folder):
    files = (path for path in folder.rglob("*.py") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


async def test_no_more_agents_start_at_once_than_there_are_cores_unless_one_hangs(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr(pool, "Planner", lambda _: None)
    agents, began, done = pool.AgentPool(None), asyncio.Queue(), asyncio.Event()

    async def start(number):
        async with agents._turn_to_start():
            began.put_nowait(number)
            await done.wait()

    starts = [asyncio.create_task(start(number)) for number in range(3)]
    assert [await began.get(), await began.get()] == [0, 1]
    assert began.empty()
    done.set()
    await asyncio.gather(*starts)
    assert began.get_nowait() == 2

    monkeypatch.setattr(pool, "_START_SECONDS", 0.01)
    done.clear()
    starts = [asyncio.create_task(start(number)) for number in range(5)]
    assert [await began.get() for _ in starts] == [0, 1, 2, 3, 4]
    done.set()
    await asyncio.gather(*starts)
    assert agents._cores._value == 2
