"""`weft demo`: plays the scene on a stage, and has it narrated."""

from typing import Any

from weft_ls.cli.connection import Connection
from weft_ls.cli.output import console, print_json
from weft_ls.demo import narration
from weft_ls.demo.editor import Editor, Json
from weft_ls.demo.project import DISCOUNT, QUANTITY, TAX
from weft_ls.demo.scene import Scene, action_for, expect, has_clash
from weft_ls.demo.screenplay import CHANGES
from weft_ls.demo.stage import Stage


def run_demo(keep: bool, json: bool) -> None:
    """Raises `SceneBroke` if anything that the demo is about to say is not so."""
    console().quiet = json
    narration.introduce()
    with Stage() as stage, Connection.open(stage.folder, stage.environment) as host:
        scene = Scene(host, stage.folder)
        _play_up_to_the_clash(scene)
        with Editor(stage.folder, scene.file, stage.environment) as editor:
            _, actions = scene.see_warning(editor)
            narration.show_editor(scene, editor.diagnostics, actions)
            record: dict[str, Any] = {
                "scripted": True,
                "diagnostics": editor.diagnostics,
                "codeActions": [action["title"] for action in actions],
            }
            if not keep:
                record["choice"] = narration.choose(scene, interactive=not json)
                _play_the_answer(scene, editor, actions, record["choice"])
        record["cards"] = [card.to_wire() for card in scene.cards()]
        if keep:
            narration.hand_over(scene, stage.folder)
            record |= {"folder": str(stage.folder), "pid": stage.keep()}
    if json:
        print_json(record)
    elif not keep:
        narration.close()


def _play_up_to_the_clash(scene: Scene) -> None:
    narration.act(1, "Two cards edit different functions of one file at once")
    for job in (DISCOUNT, QUANTITY):
        narration.show_start(job, scene.start(job))
    scene.see_both_edits_land()
    narration.show_both_edits(scene)

    narration.act(2, f"A third card goes for {TAX.symbol}, which the first is still working on")
    text_before = scene.file.read_text()
    narration.show_start(TAX, scene.start(TAX))
    scene.see_third_card_held(text_before)
    narration.show_hold(scene)


def _play_the_answer(scene: Scene, editor: Editor, actions: list[Json], choice: str) -> None:
    action = action_for(choice, actions)
    editor.run(action)
    expect(not has_clash(scene.card(TAX)), "the code action did not answer the clash")
    scene.see_all_finish()
    text = scene.file.read_text()
    expect(all(text.count(change.new) == 1 for change in CHANGES), "an edit was lost or made twice")
    narration.show_ending(scene, action["title"])
