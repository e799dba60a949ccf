"""Export, import and repair, of a board in which every table has rows."""

import contextlib
import gzip
import json
import os
import random
import stat

import pytest

from tests.fuzz.mutations import mutated
from tests.stores import kept
from tests.stores.scene import MARKED
from tests.support.project import CART_TEXT, Project
from weft_ls.demo.model import Say, ScriptedModel, write
from weft_ls.protocol.errors import Refused
from weft_ls.system import schema
from weft_ls.system.store import Store
from weft_ls.system.store_faults import damage_in
from weft_ls.transfer.disarming import CARRIED
from weft_ls.transfer.drafts import tables_of, unsound_rows
from weft_ls.transfer.importing import import_board
from weft_ls.transfer.repairing import repair

RELEASE = kept.RELEASES[-1]
CASES = range(max(6, int(os.environ.get("WEFT_FUZZ", "0")) // 10))
KEY = "sk_live_51Hq8ZtVb3NwYx7RkPd2LmC9"
STAY_BEHIND = {
    *("events", "prompts", "processes", "happenings", "intents", "firings", "heard_facts"),
    *("secrets", "retired_secrets", "pull_requests", "issues", "webhook_runs", "notices", "overwrites"),
}


def lines_of(file):
    return gzip.decompress(file.read_bytes()).decode().splitlines()


def packed(lines):
    return gzip.compress("".join(f"{line}\n" for line in lines).encode(), 1)


def changed(table, change):
    """The kept export, with `change` made to each row of a table."""
    rows = list(map(json.loads, lines_of(RELEASE / "board.weft")))
    for row in rows[1:-1]:
        if row[0] == table:
            change(row)
    return packed(map(json.dumps, rows))


def with_fields(**fields):
    def change(row):
        at = next(at for at, value in enumerate(row) if str(value).startswith('{"'))
        row[at] = json.dumps(json.loads(row[at]) | fields)

    return change


def everything(store):
    return {table: store.rows(f"SELECT * FROM {table}") for table in tables_of(store)}


@pytest.fixture
def bench(bench):
    """With no cards."""
    for card in (1, 2, 3):
        bench.workspace.cards.delete(card)
    return bench


@pytest.fixture
def other(tmp_path):
    """Another machine: it shares nothing with `project`."""
    with ScriptedModel() as model:
        made = Project(tmp_path / "elsewhere", model)
        yield made
        made.stop_host()


async def import_(bench, tmp_path, content):
    (tmp_path / "board.weft").write_bytes(content)
    return await import_board(bench.workspace, tmp_path / "board.weft")


def test_each_table_is_known_to_travel_or_to_stay(tmp_path):
    with contextlib.closing(Store(tmp_path / "db", schema.REPOSITORY)) as store:
        assert sorted(tables_of(store)) == sorted([*CARRIED, *STAY_BEHIND])


@pytest.mark.slow
@pytest.mark.parametrize("release", kept.RELEASES, ids=lambda release: release.name)
def test_a_board_arrives_whole_and_at_rest_and_never_over_another(release, project, running_host):
    kept.restore_repository(project, release)
    imported = project.weft("import", release / "board.weft")
    assert "schedules are paused" in imported.stdout, imported.stderr
    with project.connect() as host:
        for old in kept.shown(release):
            if old["method"] != "webhookRuns":
                assert not kept.lacking(
                    old["result"], host.call(old["method"], **old["params"]), old["method"]
                )
        cards = host.call("board")["cards"]
        assert {card["folder"] for card in cards} == {str(project.folder)}
        assert [hook["enabled"] for hook in host.call("webhooks")["webhooks"]] == [False]
        assert host.call("secrets")["secrets"] == [] and host.call("hostStatus")["turns"] == 0
        assert host.call("planCommands", path="work.plan.md")["untrusted"]

        again = project.weft("import", release / "board.weft")
        assert again.returncode == 1 and "already has cards" in again.stderr
        assert host.call("board")["cards"] == cards
        host.call("undo", cards=[MARKED])
    assert project.read() == CART_TEXT.replace('    return f"Total', '    # outside\n    return f"Total')


@pytest.mark.slow
def test_a_running_board_moves_without_its_secrets_and_its_agent_is_told_the_thread(
    project, keyring, other, tmp_path
):
    leaky = write(project.path("keys.py"), f"KEY = {KEY!r}\n")
    card, _, _ = project.start_holding("Mark the total", project.mark("Cart.total", "mine"), leaky)
    project.call("setSecret", name="KEY", value=KEY)
    file = tmp_path / "board.weft"
    exported = project.weft("export", file)
    assert "keys.py is left out" in exported.stdout, exported.stderr
    assert KEY not in "".join(lines_of(file)) and stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "--replace" in project.weft("export", file).stderr
    assert project.call("card", card=card)["column"] == "running"

    other.write("shop/cart.py", project.read())
    # What a deleted card with the same number wrote here must not pass to the imported one.
    earlier, _ = other.start("Write a note", write(other.path("note.txt"), "Mine\n"))
    other.wait_for_column(earlier, "review")
    other.call("delete", card=earlier)
    assert other.call("importBoard", path=str(file))["files"] == 1
    assert other.call("card", card=card)["state"] == "stopped"
    assert other.claims() == {(card, "Cart.total", False), ("person", "*", False)}

    script = other.model.script("Say where you were", Say("At the total."))
    other.call("reply", card=card, text="Say where you were")
    other.wait_for(card, lambda shown: shown["state"] == "finished")
    assert "Mark the total" in script.heard and "# mine" in script.heard
    assert other.call("createCard", prompt="Next", backlog=True)["id"] == 3


async def test_a_file_cannot_start_a_card_or_loosen_it(bench, tmp_path):
    loose = {"mode": "yolo", "state": "queued", "network": True, "awaiting": True, "allowance": 999.0}
    loose |= {"folder": str(tmp_path), "config_folder": str(tmp_path), "memory": {"session": "theirs"}}
    await import_(bench, tmp_path, changed("cards", with_fields(**loose)))
    cards = bench.workspace.cards
    for record in map(cards.get, bench.workspace.store.values("SELECT id FROM cards")):
        assert (record.mode, record.folder) == ("edits", str(bench.workspace.trees.repository.root))
        assert not (record.active or record.network or record.awaiting)
        assert not (record.allowance or record.config_folder or record.memory)
    assert cards.in_state("queued") == [] and bench.workspace.schedules.soonest is None
    assert bench.workspace.store.rows("SELECT digest, signing_key FROM webhooks") == [(b"", None)]


async def test_a_bad_file_is_refused_by_its_cause_and_changes_nothing(bench, tmp_path):
    sound, lines = (RELEASE / "board.weft").read_bytes(), lines_of(RELEASE / "board.weft")
    newer = json.dumps(json.loads(lines[0]) | {"store": 9999, "weft": "99.0"})
    before = everything(bench.workspace.store)
    for content, cause in [
        (b"", "is not a board"),
        (b"# Notes\n", "is not a board"),
        (sound[: len(sound) // 2], "cut short"),
        (sound[:-6] + bytes([sound[-6] ^ 1]) + sound[-5:], "not those that were written"),
        (packed(lines[:5] + lines[6:]), "taken out"),
        (packed([newer, *lines[1:]]), r"newer Weft \(99.0\)"),
        (changed("items", with_fields(kind="odd")), "a row of its items"),
        (changed("files", lambda row: row.__setitem__(3, f"../{row[3]}")), "outside the repository"),
        (changed("contents", lambda row: row.__setitem__(2, row[1])), "in its ledger cannot be read"),
        (changed("worktrees", with_fields(branch="--force")), "named wrongly"),
    ]:
        with pytest.raises(Refused, match=cause):
            await import_(bench, tmp_path, content)
    assert everything(bench.workspace.store) == before


@pytest.mark.parametrize("case", CASES)
async def test_a_changed_export_is_imported_soundly_or_not_at_all(bench, tmp_path, case):
    chance, lines = random.Random(case), lines_of(RELEASE / "board.weft")
    table = chance.choice(CARRIED)
    at = chance.choice([at for at, line in enumerate(lines) if line.startswith(f'["{table}"')])
    row = json.loads(lines[at])
    cell = chance.randrange(1, len(row))
    row[cell] = chance.choice(
        [None, -1, 2**63 - 1, 1e300, "", {"bytes": "/w=="}, mutated(chance, [str(row[cell])])]
    )
    store = bench.workspace.store
    before = everything(store)
    try:
        await import_(bench, tmp_path, packed([*lines[:at], json.dumps(row), *lines[at + 1 :]]))
    except Refused:
        assert everything(store) == before
    else:
        assert store.values("SELECT id FROM cards") and not list(unsound_rows(store))


@pytest.mark.parametrize("case", CASES)
def test_whatever_page_is_damaged_the_old_bytes_are_kept_and_the_new_store_is_sound(tmp_path, case):
    chance, file = random.Random(case), kept.unpacked(RELEASE, "board.sqlite", tmp_path)
    content = bytearray(file.read_bytes())
    start = 0 if case == 0 else chance.randrange(0, len(content), 4096)
    content[start : len(content) if case % 5 == 1 else start + 4096] = (
        b"" if case % 5 == 1 else chance.randbytes(4096)
    )
    file.write_bytes(content)

    if done := repair(file, schema.REPOSITORY):
        assert (done.kept_in / file.name).read_bytes() == content
    assert done or case > 1
    assert damage_in(file, thorough=True) is None
    with contextlib.closing(Store(file, schema.REPOSITORY)) as store:
        assert not list(unsound_rows(store))
