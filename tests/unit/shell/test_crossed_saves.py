"""Saves and agents' writes that replace each other, in every order that the two can take."""

import asyncio
import copy
import random
from collections import Counter, deque
from unittest.mock import Mock

import pytest

from tests.unit.shell.stage import TEXT, Stage
from weft_ls.authorship import PERSON
from weft_ls.gate import Gatehouse
from weft_ls.gate.offers import MERGE_BACK
from weft_ls.host.recovery import follow_move
from weft_ls.protocol.limits import PARSED_FILE_BYTES
from weft_ls.system.address import find_repository
from weft_ls.workspace.saving import save
from weft_ls.workspace.workspace import Workspace


def adding(line, function):
    anchor = f'    return "{function} é"'
    return anchor, f"    {line}\n{anchor}"


async def play(scene, seed):
    chance = random.Random(seed)
    form = chance.choice(["plain", "plain", "crlf", "utf-16"])
    stage = Stage(scene, f"file_{seed}.py", form)
    is_late, whole = chance.random() < 0.3, form == "plain" and chance.random() < 0.2
    agent = scene.agent(f"Card {seed}", **({"waits": False, "lease_seconds": 0} if is_late else {}))
    lines, story, held = {}, [f"seed {seed}:", form, f"late={is_late}", f"whole={whole}"], {}

    def new_line(author, functions=("one", "two", "three")):
        lines[line := f"line_{len(lines)} = {len(lines)}"] = author
        return adding(line, chance.choice(functions))

    if chance.random() < 0.4:
        story.append("earlier edit")
        await stage.edit(agent, *new_line(agent.key, ["one"]))
    rewrite = await stage.admit(agent, *new_line(agent.key, ["two", "three"]), whole=whole)

    async def post():
        # An editor's word comes within the time that a hook takes to start.
        if is_late:
            stage.hear()
        await stage.finish(agent)

    def retype():
        """More keys in a line that the person has saved before."""
        own = [line for line, author in lines.items() if author == PERSON and f"{line}\n" in stage.text]
        if own:
            lines[f"{own[-1]} + 1"] = lines.pop(own[-1])
            stage.type(f"{own[-1]}\n", f"{own[-1]} + 1\n")

    async def another():
        """A card that is let through as soon as the host knows of no unsaved text."""
        await agent.end_turn()
        if not scene.workspace.buffers.unsaved(stage.file):
            lines["NEXT = 1"] = (other := scene.agent(f"Next {seed}")).key
            await stage.edit(other, "END = 1", "NEXT = 1\nEND = 1")
            await other.end_turn()

    moves = {
        "retype": retype,
        "another": another,
        "read": lambda: held.update(
            written=rewrite(stage.path.read_bytes()), known=scene.workspace.ledger.is_up_to_date(stage.file)
        ),
        "write": lambda: stage.put(held["written"]),
        "post": post,
        "type": lambda: stage.type(*new_line(PERSON)),
        "save": stage.save,
        "reload": stage.reload,
        "hear": lambda: stage.hear(1),
        "watch": lambda: scene.workspace.follower.catch_up([stage.file]),
        "pause": lambda: asyncio.sleep(0),
    }
    scene.workspace.follower.follow(stage.file)
    saves = [move for _ in range(chance.randint(1, 3)) for move in ("reload", "retype", "type", "save")]
    saves = [move for move in saves if move in ("type", "save") or chance.random() < 0.4]
    if is_late:
        # With no lock held, the watcher sees the file while the person types between two saves.
        saves = [each for move in saves for each in (["watch", move] if move == "save" else [move])]
    noise = chance.choices(["hear", "hear", "watch", "pause", "pause"], k=chance.randint(0, 24))
    players = [
        deque(["read", "write", "post", "another"][: chance.randint(3, 4)]),
        deque(saves),
        deque(noise),
    ]
    while any(players):
        move = chance.choices(players, [len(player) for player in players])[0].popleft()
        story.append(move)
        if doing := moves[move]():
            await doing
    await stage.merged()

    wanted = map(str.strip, [*TEXT.splitlines(), *lines])
    assert Counter(map(str.strip, stage.on_disk().splitlines())) == Counter(wanted), " ".join(story)
    assert stage.path.read_bytes() == stage.encode(stage.on_disk()), " ".join(story)
    assert scene.workspace.prompts.all() == [], " ".join(story)
    # UTF-16 is owned whole. So is a write with no lock, if it built on a save that the ledger never saw.
    if form != "utf-16" and (held["known"] or not is_late):
        assert await stage.owners() == lines, " ".join(story)
    await agent.end_turn()
    stage.editor.leave()


@pytest.mark.parametrize(
    "seeds", [range(20), pytest.param(range(20, 400), marks=pytest.mark.slow)], ids=["few", "many"]
)
@pytest.mark.timeout(600)
async def test_every_order_leaves_every_line_once_with_its_author_and_asks_nothing(scene, watching, seeds):
    for seed in seeds:
        await play(scene, seed)


MINE, THEIRS = adding("mine = 1", "one"), adding("theirs = 2", "two")
BOTH = TEXT.replace(*MINE).replace(*THEIRS)
RIVALS = ("END = 1", "END = 2  # mine"), ("END = 1", "END = 3")


def committed(scene, name, form="plain"):
    stage = Stage(scene, name, form)
    scene.shell("git add . && git commit -qm Staged")
    return stage


async def restart(scene, watching):
    old = scene.workspace
    follow_move(old.store, scene.folder)
    scene.workspace = Workspace(find_repository(scene.folder), old.store, old.parser)
    scene.gatehouse = Gatehouse(scene.workspace)
    await scene.workspace.ledger.settle_cut_off()
    watching.start(scene.gatehouse.typing.run())


@pytest.mark.parametrize("ending", ["save", "load and save", "close"])
async def test_nothing_is_merged_under_newer_unsaved_text(scene, watching, ending):
    stage, agent = committed(scene, "a.py"), scene.agent("Card")
    await stage.bury(agent, MINE, THEIRS)
    if ending == "load and save":
        stage.reload()
    stage.type("END = 1", "END = 1  # more")
    stage.hear()
    await stage.finish(agent)
    await stage.rest()
    assert stage.on_disk() == TEXT.replace(*THEIRS)

    stage.editor.leave() if ending == "close" else stage.save()
    await stage.merged()
    assert stage.on_disk() == BOTH.replace("END = 1", "END = 1" if ending == "close" else "END = 1  # more")


@pytest.mark.parametrize("dies", ["before the agent reports", "before its write", "after its write"])
@pytest.mark.parametrize("is_buried", [True, False], ids=["buried", "stale"])
async def test_the_next_host_finishes_a_merge(scene, watching, monkeypatch, dies, is_buried):
    stage, agent = committed(scene, "a.py"), scene.agent("Card")

    def dying(*arguments):
        if dies == "after its write":
            save(*arguments)
        raise asyncio.CancelledError

    with monkeypatch.context() as patched:
        patched.setattr("weft_ls.workspace.ledger.save_file", dying)
        if is_buried:
            await stage.bury(agent, MINE, THEIRS)
        else:
            await stage.edit(agent, *THEIRS)
            stage.type(*MINE)
            stage.save()
            stage.hear()
        if dies != "before the agent reports":
            await stage.finish(agent)
            await stage.rest()
        await watching.cancel()

    await restart(scene, watching)
    await stage.merged()
    assert stage.on_disk() == BOTH
    assert await stage.owners() == {"mine = 1": PERSON, "theirs = 2": agent.key}


async def test_a_merge_is_finished_where_the_repository_has_moved_to(scene, watching):
    stage, agent = committed(scene, "a.py"), scene.agent("Card")
    follow_move(scene.workspace.store, scene.folder)
    await stage.bury(agent, MINE, THEIRS)
    await watching.cancel()
    scene.folder = scene.folder.rename(scene.folder.with_name("moved"))
    await restart(scene, watching)
    await stage.merged()
    assert scene.read("a.py") == BOTH


async def test_a_conflict_between_two_editors_is_marked_in_the_file(scene, watching):
    stage = committed(scene, "a.py")
    other = copy.copy(stage)
    other.open(TEXT)
    for editor, change in zip((other, stage), reversed(RIVALS), strict=True):
        editor.type(*change)
        editor.save()
        await editor.merged()
    assert stage.on_disk().endswith("END = 2  # mine\n=======\nEND = 3\n>>>>>>> another save of yours\n")


async def test_a_conflict_keeps_the_person_s_side_merges_the_rest_and_asks(scene, watching):
    stage, agent = committed(scene, "a.py"), scene.agent("Card")
    await stage.edit(agent, *THEIRS)
    await stage.bury(agent, *RIVALS)
    await stage.finish(agent)
    await stage.rest()
    assert stage.on_disk() == TEXT.replace(*THEIRS).replace(*RIVALS[0])
    assert stage.shown == ["Answer #1: your save of a.py left out lines by #1 Card."]
    found = await scene.prompt(agent)
    await scene.gatehouse.offers.answer(found, found.offer, MERGE_BACK)
    assert stage.on_disk().endswith("<<<<<<< your save\nEND = 2  # mine\n=======\nEND = 3\n>>>>>>> #1 Card\n")


async def test_a_conflict_with_an_agent_that_has_no_card_is_marked_in_the_file(scene, watching):
    stage, agent = committed(scene, "a.py", "crlf"), scene.agent("Outside", key="outside:one", waits=False)
    await stage.bury(agent, *RIVALS)
    await stage.finish(agent)
    await stage.rest()
    assert b"END = 2  # mine\r\n=======\r\nEND = 3\r\n" in stage.path.read_bytes()
    assert stage.shown[0].startswith("Resolve the conflict markers in a.py")


async def test_a_buried_save_of_a_secret_file_is_put_back_and_never_stored(scene, watching):
    stage, agent = committed(scene, ".env"), scene.agent("Card")
    await stage.bury(agent, MINE, THEIRS)
    stored = scene.workspace.overwrites.of(stage.file)
    assert [one.content[:7] for one in stored] == [b"sha256:"]
    await stage.finish(agent)
    await stage.rest()
    assert stage.on_disk() == TEXT.replace(*MINE)
    assert "redo them" in agent.heard()


@pytest.mark.parametrize("types", [False, True], ids=["as it was", "typed in"])
async def test_an_agent_redoes_what_a_stale_save_took_from_a_secret_file(scene, watching, types):
    stage, agent = committed(scene, ".env"), scene.agent("Card")
    await stage.edit(agent, *THEIRS)
    if types:
        stage.type(*MINE)
    stage.save()
    await stage.merged()
    assert stage.on_disk() == stage.text
    assert stage.shown == ["Your save of .env replaced a change by #1 Card, who is asked to redo it."]
    assert "redo them" in agent.heard()


async def test_no_agent_redoes_a_change_that_stayed_as_a_secret_save_died_with_the_host(scene, watching):
    stage, agent = committed(scene, ".env"), scene.agent("Card")
    await stage.bury(agent, MINE, THEIRS)
    await watching.cancel()
    await restart(scene, watching)
    await stage.merged()
    assert stage.on_disk() == TEXT.replace(*THEIRS)
    heard = agent.heard()
    assert "replaced the person's save of .env" in heard
    assert "redo" not in heard


async def test_a_save_that_changes_the_line_endings_still_merges(scene, watching):
    stage, agent = committed(scene, "a.py"), scene.agent("Card")
    await stage.edit(agent, *THEIRS)
    stage.encode = lambda text: text.replace("\n", "\r\n").encode()
    stage.type(*MINE)
    stage.save()
    await stage.rest()
    assert stage.path.read_bytes() == stage.encode(BOTH)


@pytest.mark.parametrize("lags", [False, True], ids=["up to date", "lagging again"])
async def test_lines_that_the_person_has_seen_and_deleted_stay_out(scene, watching, lags):
    stage, agent = committed(scene, "a.py"), scene.agent("Card")
    await stage.edit(agent, *THEIRS)
    stage.reload()
    stage.hear()
    if lags:
        await stage.edit(agent, "END = 1", "END = 3")
    stage.type(*reversed(THEIRS))
    stage.save()
    await stage.rest()
    assert stage.on_disk() == TEXT.replace("END = 1", "END = 3" if lags else "END = 1")
    assert scene.workspace.prompts.all() == []


async def test_a_save_that_rescues_text_from_a_command_is_not_merged_with_it(scene, watching):
    stage, agent = committed(scene, "a.py"), scene.agent("Card")
    await stage.edit(agent, *THEIRS)
    await agent.run("sed -i /END/d a.py")
    stage.type(*MINE)
    stage.save()
    await stage.merged()
    assert stage.on_disk() == TEXT.replace(*MINE)
    assert "-END = 1" in (await scene.prompt(agent)).prompt.diff


async def test_a_save_with_no_typing_rescues_text_from_a_command(scene, watching):
    stage, agent = committed(scene, "a.py"), scene.agent("Card")
    await agent.run("sed -i /two/d a.py")
    stage.save()
    await stage.merged()
    assert stage.on_disk() == TEXT
    assert "-def two():" in (await scene.prompt(agent)).prompt.diff


@pytest.mark.parametrize("types", [False, True], ids=["as it opened", "typed in"])
async def test_a_buffer_that_opened_dirty_is_not_merged_unasked(scene, watching, types):
    stage, agent = committed(scene, "a.py"), scene.agent("Card")
    await stage.edit(agent, *THEIRS)
    stage.editor.leave()
    stage.open(TEXT)
    if types:
        stage.type(*MINE)
    stage.save()
    await stage.merged()
    assert stage.on_disk() == stage.text
    assert "+    theirs = 2" in (await scene.prompt(agent)).prompt.diff


async def test_a_save_survives_a_write_that_brings_back_the_text_it_began_from(scene, watching):
    stage, agent = committed(scene, "a.py"), scene.agent("Card")
    await stage.edit(agent, *THEIRS)
    await stage.bury(agent, MINE, THEIRS[::-1])
    await stage.finish(agent)
    await stage.merged()
    assert await stage.owners() == {"mine = 1": PERSON}


async def test_a_save_of_a_large_file_stays_and_the_agent_is_told_to_redo(scene, watching):
    stage, agent = committed(scene, "a.py"), scene.agent("Card")
    stage.type("END = 1", "END = 1  # " + "x" * PARSED_FILE_BYTES)
    stage.save()
    await stage.merged()
    await stage.bury(agent, MINE, THEIRS)
    await stage.finish(agent)
    await stage.merged()
    assert (stage.on_disk(), scene.workspace.prompts.all()) == (stage.text, [])
    assert "redo them" in agent.heard()


async def test_a_save_over_what_git_or_a_program_wrote_is_left_alone(scene, watching):
    stage, agent = committed(scene, "a.py"), scene.agent("Card")
    await stage.edit(agent, *THEIRS)
    stage.reload()
    stage.put(stage.encode(stage.text + "PULLED = 1\n"))
    stage.type(*MINE)
    stage.hear()
    stage.save()
    await stage.merged()
    assert (stage.on_disk(), stage.shown) == (BOTH, [])


async def test_a_file_that_cannot_be_written_is_merged_at_the_next_save(scene, watching, monkeypatch):
    stage, agent = committed(scene, "a.py"), scene.agent("Card")
    await stage.bury(agent, MINE, THEIRS)
    with monkeypatch.context() as patched:
        patched.setattr("weft_ls.workspace.ledger.save_file", Mock(side_effect=OSError(28, "No space")))
        await stage.finish(agent)
        await stage.rest()
    assert [text.partition(". Mend")[0] for text in stage.shown] == ["a.py cannot be written: No space"]
    stage.save()
    await stage.merged()
    assert stage.on_disk() == BOTH
