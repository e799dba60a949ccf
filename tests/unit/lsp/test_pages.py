"""The documents of an editor with no plugin: their edits, their forms, and the TODO action."""

import random

import pytest

from weft_ls.lsp.pages import drafts
from weft_ls.lsp.pages.shelf import line_edits
from weft_ls.lsp.text import Text
from weft_ls.protocol.cards import Choice, Prompt, Question
from weft_ls.protocol.errors import Misuse

OPTIONS = [Choice(id="eu", title="EU", description="Most\nof it"), Choice(id="uk", title="UK")]
QUESTIONS = [
    Question(text="Where?", options=OPTIONS, multiple=True),
    Question(text="First?", options=OPTIONS),
]
FORM = drafts.form(Prompt(id=1, kind="question", text="", questions=QUESTIONS))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_edits_turn_any_text_into_any_other(encoding):
    chance = random.Random(5)
    for _ in range(500):
        old, new = (
            "".join(
                chance.choices(["a\n", "b\n", "\n", "😀", "\f", "c\r\n"], k=chance.choice([0, 1, 8, 8, 900]))
            )
            for _ in range(2)
        )
        text = Text.of(old, encoding)
        for edit in reversed(line_edits(text, new)):
            text = text.replaced(edit.range, edit.new_text)
        assert text.content == new


def test_lines_that_stay_are_not_touched():
    edits = line_edits(Text.of("one\ntwo\nthree\nfour\n", "utf-8"), "One\ntwo\nthree\nfour\nfive\n")
    assert [(edit.range.start.line, edit.range.end.line, edit.new_text) for edit in edits] == [
        (0, 1, "One\n"),
        (4, 4, "five\n"),
    ]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_form_gives_ticked_options_and_written_words(saved):
    filled = (
        FORM.replace("[ ] EU", "[x] EU", 1).replace("[ ] UK\n", "[X ] UK\nand Norway\n", 1) + "Two\nlines\n"
    )
    assert drafts.answers(saved(filled), QUESTIONS) == ["eu, uk, and Norway", "Two\nlines"]


def test_a_single_question_needs_no_heading():
    assert drafts.answers("Anywhere", QUESTIONS[:1]) == ["Anywhere"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FORM, "Question 1 has no answer"),
        (FORM.replace("[ ]", "[x]"), "Question 2 takes one option"),
        (FORM.replace("## Question 2", "Question 2"), "Keep each"),
        (FORM + "## Question 2: again\nmore", "Keep each"),
        (FORM.replace("-->\n", "-->\nwords that belong nowhere"), "Keep each"),
    ],
)
def test_a_form_that_would_lose_words_is_refused(text, cause):
    with pytest.raises(Misuse, match=cause):
        drafts.answers(text, QUESTIONS)


def test_only_wefts_own_note_is_left_out_of_a_draft():
    text = drafts.blank("A reply to #1 a --> b\nc.") + "<!-- mine -->\n<!-- Weft: quoted -->\n"
    assert drafts.written(text) == "<!-- mine -->\n<!-- Weft: quoted -->"


@pytest.mark.parametrize(
    ("line", "task"),
    [
        ("x = 1  # TODO: add tax\r\n", "add tax"),
        ("/* FIXME(ann) - round it */", "round it"),
        ("<!-- TODO link this -->", "link this"),
        ("# TODO", None),
        ("TODOS = []  # none", None),
        ('print("TODO: no comment")', None),
    ],
)
async def test_a_todo_comment_becomes_the_prompt(peer, tmp_path, line, task):
    (tmp_path / "notes.txt").write_text(line)
    await peer.initialize(tmp_path)
    place = {"line": 0, "character": 0}
    params = {
        "textDocument": {"uri": (tmp_path / "notes.txt").as_uri()},
        "range": {"start": place, "end": place},
        "context": {"diagnostics": []},
    }
    first = (await peer.ask("textDocument/codeAction", params))["result"][0]["command"]["arguments"][0]
    assert first.get("prompt", "").partition("\n")[0] == (task or "")


async def test_wefts_own_clients_are_offered_no_documents(peer, tmp_path):
    capabilities = await peer.initialize(tmp_path, initializationOptions={"savesBuffers": True})
    commands = capabilities["executeCommandProvider"]["commands"]
    assert "weft.reply" in commands and not [name for name in commands if "document" in name]
