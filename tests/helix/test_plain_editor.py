"""The documents in an editor that, unlike Helix, can neither apply edits nor show a document."""

from pathlib import Path

import pytest

from tests.support.editor import Editor, ResponseError


def run(editor, name, /, **params):
    return editor.request(
        "workspace/executeCommand", {"command": f"weft.document.{name}", "arguments": [params]}
    )


def offered_path(editor, name):
    shown = editor.wait_for_notification(
        "window/showMessage", lambda params: params["message"].endswith(name)
    )
    return Path(shown["message"].removeprefix("Weft: open "))


def test_documents_are_files_and_a_refused_draft_is_kept(project):
    card, _ = project.start("Later", backlog=True)
    with Editor(project.folder, project.environment) as editor:
        run(editor, "board")
        board = offered_path(editor, "board.md")
        assert "- #1 Later" in board.read_text() and not board.is_relative_to(project.folder)

        run(editor, "draft", card=card)
        draft = offered_path(editor, "reply-1.md")
        draft.write_text(draft.read_text() + "Do not lose me\n")
        run(editor, "draft", card=card)
        project.call("delete", card=card)
        with pytest.raises(ResponseError, match="no card 1"):
            run(editor, "send", name=draft.name)
        with pytest.raises(ResponseError, match="no draft"):
            run(editor, "send", name="../board.sqlite")
        with pytest.raises(ResponseError, match="not open"):
            run(editor, "draft", prompt=7)

        run(editor, "draft")
        offered_path(editor, "new.md").write_text("A saved idea\n")
        run(editor, "send", name="new.md", backlog=True)
        assert "A saved idea" in offered_path(editor, "thread-2.md").read_text()
        editor.quit()
    assert [path.name for path in board.parent.iterdir()] == [draft.name]
    assert "Do not lose me" in draft.read_text()
