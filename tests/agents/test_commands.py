"""Every command passes the gate, and is finished when it exits."""

from weft_ls.demo.model import Say, Use, bash


async def test_commands_pass_the_gate_with_their_folder_and_output(rig):
    (rig.folder / "sub").mkdir()
    first, second = "cd sub; echo out; echo err >&2", "echo bad; exit 3"
    script = rig.model.script("go", bash(first), bash(second), bash("touch forbidden"))
    card = await rig.start("yolo")
    await card.turn("go")
    assert card.command_log == [
        ("run", first),
        ("succeeded", first, "out\nerr"),
        ("run", second),
        ("failed", second, "Exit code 3\nbad"),
        ("run", "touch forbidden"),
        ("failed", "touch forbidden", ""),
    ]
    assert [intent.folder for intent in card.commands.values()][:2] == [str(rig.folder), f"{rig.folder}/sub"]
    assert "Not that one." in script.heard
    assert not (rig.folder / "sub/forbidden").exists()


async def test_a_prompt_suspends_a_command(rig):
    rig.model.script("go", bash("touch a"), bash("touch b"))
    card = await rig.start("ask")
    card.will_answer("allow", "deny")
    await card.turn("go")
    steps = [entry[0] for entry in card.command_log]
    assert steps == ["run", "suspend", "resume", "succeeded", "run", "suspend", "failed"]


async def test_background_commands_are_open_until_they_exit(rig):
    waiting = "until [ -e go ]; do sleep 0.05; done; echo {}"
    asked, late, watched = (waiting.format(end) for end in ("asked; exit 2", "late", "watched"))
    monitor = Use(
        "Monitor", {"command": watched, "description": "m", "timeout_ms": 60000, "persistent": False}
    )
    rig.model.script("go", bash(asked, background=True), bash(late, timeout=200), monitor, bash("echo last"))
    card = await rig.start("yolo")
    await card.send("go")
    await card.until(lambda: ("succeeded", "echo last", "last") in card.command_log)
    assert [entry[0] for entry in card.command_log] == ["run"] * 4 + ["succeeded"]
    (rig.folder / "go").touch()
    await card.rested()
    ended = {entry[1]: (entry[0], entry[2].split()[0]) for entry in card.command_log[5:]}
    assert ended == {
        asked: ("failed", "asked"),
        late: ("succeeded", "late"),
        watched: ("succeeded", "watched"),
    }


async def test_a_subagents_command_passes_the_gate_and_an_interrupt_ends_it(rig):
    command = "until [ -e never ]; do sleep 0.05; done"
    rig.model.script("child task", bash(command))
    delegate = Use("Agent", {"description": "d", "prompt": "child task", "subagent_type": "general-purpose"})
    rig.model.script("go", delegate, Say("Delegated."))
    card = await rig.start("yolo")
    await card.send("go")
    await card.until(lambda: card.command_log)
    await card.agent.interrupt()
    await card.rested()
    assert [entry[:2] for entry in card.command_log] == [("run", command), ("failed", command)]
