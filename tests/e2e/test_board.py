"""Arranging the board, and input that must be refused."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.project import HostError


def add(project, *prompts, **params):
    with project.connect() as connection:
        return [
            connection.call("createCard", prompt=prompt, backlog=True, **params)["id"] for prompt in prompts
        ]


def listed(project, **query):
    return [card["id"] for card in project.call("board", **query)["cards"]]


def test_backlog_keeps_its_order_across_a_restart(project):
    one, two, three, four = add(project, "a", "b", "c", "d")
    project.call("move", card=four, column="backlog", before=two)
    project.call("move", card=one, column="backlog")
    project.call("move", card=three, column="backlog", before=four)
    project.stop_host()
    assert listed(project) == [three, four, two, one]


def test_the_board_and_a_thread_are_read_in_pages(project):
    cards = add(project, *"abcde")
    project.call("move", card=cards[0], column="done")
    first = project.call("board", limit=3)
    second = project.call("board", limit=3, cursor=first["next"])
    assert [card["id"] for card in first["cards"] + second["cards"]] == [*cards[1:], cards[0]]
    assert "next" not in second

    for number in range(3):
        project.call("reply", card=cards[1], text=f"!echo {number}")
    newest = project.call("thread", card=cards[1], limit=3)
    oldest = project.call("thread", card=cards[1], limit=3, cursor=newest["next"])
    assert [item["text"] for item in oldest["items"] + newest["items"]] == ["b", "echo 0", "echo 1", "echo 2"]
    assert "next" not in oldest


def test_search_tags_and_stars(project):
    login, tax = add(project, "Fix login\nthe CAFÉ page is 100% broken", "Add tax")
    project.call("updateCard", card=tax, title="VAT", tags=["money", "money"], starred=True)
    assert listed(project, search="café LOGIN") == [login]
    assert listed(project, search="vat money") == listed(project, tag="money") == [tax]
    assert listed(project, starred=True) == [tax]
    assert listed(project, search="%") == [login]
    assert listed(project, search="' OR 1 --") == listed(project, tag="mon") == []


def test_archive_restore_and_delete_are_pushed_as_deltas(project):
    kept, card = add(project, "kept", "gone")
    with project.connect() as watcher:
        watcher.call("watch", board=True)
        project.call("archive", card=card)
        assert [(c["id"], c["archived"]) for c in watcher.notification()["params"]["cards"]] == [(card, True)]
        assert (listed(project), listed(project, archived=True)) == ([kept], [card])
        project.call("restore", card=card)
        assert watcher.notification()["params"]["cards"][0]["column"] == "backlog"
        project.call("delete", card=card)
        assert watcher.notification()["params"] == {"cards": [], "removed": [card]}
    assert add(project, "new") == [card + 1]


def test_only_done_cards_are_archived_by_age(project):
    done, review = add(project, "done", "review")
    project.call("move", card=done, column="done")
    project.call("move", card=review, column="review")
    project.stop_host()
    assert listed(project) == [review, done]
    project.settings("archive_after_days = 0.000000001")
    project.stop_host()
    assert (listed(project), listed(project, archived=True)) == ([review], [done])


def test_a_card_in_a_turn_cannot_be_put_away(project):
    card, _, _ = project.start_holding("busy")
    for method, params in [("move", {"column": "done"}), ("archive", {}), ("delete", {})]:
        with pytest.raises(HostError, match="Stop it first"):
            project.call(method, card=card, **params)
    assert project.call("card", card=card)["column"] == "running"


def test_bad_input_gets_a_clear_error_and_the_host_lives_on(project):
    (card,) = add(project, "fine")
    host = project.host()
    for method, params, cause in [
        ("createCard", {"prompt": " \n"}, "prompt is empty"),
        ("createCard", {"prompt": "é" * 600_000}, "limit of 1 MiB"),
        ("createCard", {"prompt": None}, "prompt is empty"),
        ("createCard", {"prompt": 3}, "prompt: Input should be a valid string"),
        ("reply", {"card": None, "text": "x"}, "card: Field required"),
        ("createCard", {"prompt": "x", "mode": "wild"}, "mode: Input should be 'ask'"),
        ("createCard", {"prompt": "x", "folder": "/"}, "not a folder of the repository"),
        ("createCard", {"prompt": "x", "promt": "y"}, "promt: unknown name"),
        ("reply", {"card": 99, "text": "x"}, "There is no card 99"),
        ("reply", {"card": card, "text": "++"}, "reply is empty"),
        ("stop", {"card": 99}, "There is no card 99"),
        ("card", {"card": 2**63}, "card: Input should be less than"),
        ("wait", {"cards": [99]}, "There is no card 99"),
        ("answer", {"prompt": 99, "choice": "allow"}, "There is no prompt 99"),
        ("answer", {"card": card, "choice": "allow"}, "is asking nothing"),
        ("answer", {"card": card, "choice": "this-first"}, "in no clash"),
        ("board", {"cursor": "zzz"}, "not a cursor"),
        ("thread", {"card": card, "cursor": "-1"}, "not a cursor"),
        ("move", {"card": card, "column": "done", "before": card}, "Only Backlog"),
    ]:
        with pytest.raises(HostError, match=cause):
            project.call(method, **params)

    project.write(".weft.toml", "turns = lots\n")
    with pytest.raises(HostError, match=r"Bad settings in .*\.weft\.toml"):
        project.call("createCard", prompt="x")
    assert (listed(project, limit=None, cursor=None), project.host()) == ([card], host)


def test_a_card_on_its_way_to_done_stays_and_a_deleted_one_leaves_its_lines_to_the_person(project):
    gate = project.home / "gate"
    project.settings(f"warm_spare = false\ncheck = 'until [ -e {gate} ]; do sleep 0.05; done'")
    closing, _ = project.start("closing", project.mark("Cart.add", "closing"))
    deleted, _ = project.start("deleted", project.mark("Cart.total", "deleted"))
    project.call("wait")
    with ThreadPoolExecutor() as pool:
        moved = pool.submit(project.call, "move", card=closing, column="done")
        try:
            project.wait_for(closing, lambda shown: "closing" in shown)
            for method, params in [("delete", {}), ("archive", {}), ("move", {"column": "backlog"})]:
                with pytest.raises(HostError, match="on its way to Done"):
                    project.call(method, card=closing, **params)
        finally:
            gate.touch()
        assert moved.result()["column"] == "done"

    project.call("delete", card=deleted)
    assert project.claims() == {("person", "Cart.total", False)}
    assert "+        # deleted" in project.weft("diff", "person").stdout


def test_a_card_says_which_untrusted_settings_it_runs_without(project):
    project.write(".weft.toml", 'mode = "yolo"\n')
    (before,) = add(project, "before")
    project.call("trust")
    (after,) = add(project, "after")
    assert [project.call("card", card=card)["mode"] for card in (before, after)] == ["edits", "yolo"]
    assert "`weft trust`: mode = 'yolo'" in project.items(before, "note")[0]["text"]
    assert project.items(after, "note") == []


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS allows no such name")
@pytest.mark.slow
def test_a_folder_whose_path_is_not_utf8_is_refused_by_name(project):
    odd = project.folder.with_name(os.fsdecode(b"caf\xe9"))
    project.git("worktree", "add", "--quiet", str(odd))
    refused = [project.weft("start", "x", cwd=odd)]
    (odd / ".git").unlink()
    refused += [project.weft(command, cwd=odd) for command in ("board", "doctor")]
    for result in refused:
        assert result.returncode == 1
        assert "caf\\xe9, because its path is not UTF-8" in result.stdout + result.stderr
        assert "Traceback" not in result.stderr
