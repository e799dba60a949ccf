"""The demo's scene for a model that follows prompts instead of a script."""

from collections.abc import Mapping
from pathlib import Path

from weft_ls.cli.connection import Connection
from weft_ls.cli.stopping import stop_host
from weft_ls.cli.views.board import print_board
from weft_ls.demo.editor import Editor
from weft_ls.demo.project import DISCOUNT, QUANTITY, TAX
from weft_ls.demo.scene import Scene, action_for
from weft_ls.protocol import operations
from weft_ls.protocol.cards import Card
from weft_ls.protocol.messages import AnswerParams

EDIT_ONLY = "Change only that method, with the Edit tool. Run no commands and ask no questions."
# A pending prompt keeps a claim live, so the first card holds its function for as long as the scene needs.
EDIT_THEN_ASK = (
    "Change only that method, with the Edit tool, and run no commands. After the edit, and before you "
    "finish, use AskUserQuestion to ask me whether I am happy with it. Do not release your claim."
)


def play(folder: Path, environment: Mapping[str, str]) -> str:
    """Plays it in the sample project at `folder`, and returns the cart's text at the end."""
    try:
        with Connection.open(folder, environment) as host:
            return _play(host, folder, environment)
    finally:
        stop_host(folder, environment)


def _play(host: Connection, folder: Path, environment: Mapping[str, str]) -> str:
    def deny_permissions(card: Card) -> None:
        for prompt in card.pending:
            if prompt.kind == "permission":
                host.call(operations.ANSWER, AnswerParams(prompt=prompt.id, choice="deny", reason=EDIT_ONLY))

    def first_card_asks() -> bool:
        return any(prompt.kind == "question" for prompt in scene.card(DISCOUNT).pending)

    scene = Scene(host, folder, patience_seconds=300, attend=deny_permissions)
    scene.start(DISCOUNT, EDIT_THEN_ASK)
    scene.start(QUANTITY, EDIT_ONLY)
    scene.wait_until("the first card's question", first_card_asks)
    question = scene.card(DISCOUNT).pending[0]
    scene.see_both_edits_land()

    text_before = scene.file.read_text()
    scene.start(TAX, EDIT_ONLY)
    scene.see_third_card_held(text_before)
    print_board(scene.cards())
    with Editor(folder, scene.file, environment) as editor:
        _, actions = scene.see_warning(editor)
        editor.run(action_for("others-first", actions))
    assert scene.card(TAX).waiting, "the third card should wait for the first"

    answers = ["Yes, finish now."] * len(question.questions or [])
    host.call(operations.ANSWER, AnswerParams(prompt=question.id, answers=answers))
    scene.see_all_finish()
    print_board(scene.cards())
    return scene.file.read_text()


def assert_all_three_jobs_are_done(cart_source: str) -> None:
    """Reads the code instead of running it, since a model wrote it."""
    add, _, total = cart_source.partition("def add")[2].partition("def total")
    assert "ValueError" in add
    assert "DISCOUNTS" in total
    assert "SALES_TAX" in total
