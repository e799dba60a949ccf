import pytest

from weft_ls.protocol.cards import Action, Holder
from weft_ls.protocol.claims import Mark

SOURCE = """\
import os

class Cart:
    rate = 2

    @property
    def total(self):
        return 1

    def count(self):
        return 2
"""
PUBLISH = "textDocument/publishDiagnostics"
FIRST = Action(id="this-first", title="This first", method="weft/answer", params={"prompt": 1})
ALLOW = Action(id="allow", title="Allow", method="weft/answer", params={"prompt": 2})


def mark(symbol, level="live", message="#1 is working here", actions=()):
    return Mark(symbol, level, Holder(kind="card", id="1", name="Tax"), "#1 Tax", message, actions)


def span(start, end):
    return {"start": {"line": start[0], "character": start[1]}, "end": {"line": end[0], "character": end[1]}}


def open_buffer(peer, uri, text=SOURCE):
    document = {"uri": uri, "languageId": "python", "version": 1, "text": text}
    peer.send("textDocument/didOpen", {"textDocument": document})


def insert(peer, file, place, text):
    changes = [{"range": span(place, place), "text": text}]
    document = {"uri": file.as_uri(), "version": 2}
    peer.send("textDocument/didChange", {"textDocument": document, "contentChanges": changes})


async def actions_at(peer, file, start, end=None, **context):
    params = {"range": span(start, end or start), "context": {"diagnostics": [], **context}}
    return (await peer.ask("textDocument/codeAction", {"textDocument": {"uri": file.as_uri()}, **params}))[
        "result"
    ]


@pytest.fixture
def file(tmp_path):
    (tmp_path / "cart.py").write_text(SOURCE)
    return tmp_path / "cart.py"


@pytest.mark.parametrize(
    ("symbol", "start", "end"),
    [
        ("Cart.total", (6, 8), (6, 13)),
        ("Cart.not_written_yet", (2, 6), (2, 10)),
        ("Cart.total§gone", (6, 8), (6, 13)),
        ("deleted", (0, 0), (0, 9)),
        ("*", (0, 0), (0, 9)),
    ],
)
async def test_a_mark_stands_on_the_name_or_the_nearest_thing_to_it(peer, file, symbol, start, end):
    peer.session.set_marks(file, mark(symbol))
    await peer.initialize(file.parent)

    [diagnostic] = (await peer.notified(PUBLISH))["diagnostics"]

    data = diagnostic.pop("data")
    assert (data["level"], data["holder"]["id"], data["symbol"]) == ("live", "1", symbol)
    assert diagnostic == {
        "range": span(start, end),
        "message": "#1 is working here",
        "severity": 3,
        "source": "weft",
    }


async def test_a_resting_mark_shows_only_while_the_file_is_open(peer, file):
    peer.session.set_marks(file, mark("Cart.total", "resting"), mark("Cart.count", "clash"))
    await peer.initialize(file.parent)

    async def severities():
        return [each["severity"] for each in (await peer.notified(PUBLISH))["diagnostics"]]

    assert await severities() == [2]
    open_buffer(peer, file.as_uri())
    assert await severities() == [4, 2]
    peer.send("textDocument/didClose", {"textDocument": {"uri": file.as_uri()}})
    assert await severities() == [2]
    peer.session.set_marks(file)
    assert await severities() == []


async def test_an_edit_that_moves_no_mark_publishes_nothing(peer, file):
    await peer.initialize(file.parent)
    open_buffer(peer, file.as_uri())
    peer.session.set_marks(file, mark("Cart.total"))
    await peer.notified(PUBLISH)

    # Files are published in order, so news of the later one shows that the first has had its turn.
    later = file.with_name("later.py")
    insert(peer, file, (10, 16), "3")
    await actions_at(peer, file, (0, 0))
    peer.session.set_marks(later, mark("*"))

    assert (await peer.notified(PUBLISH))["uri"] == later.as_uri()


async def test_files_are_named_as_the_editor_names_them(peer, tmp_path):
    real, link = tmp_path / "real", tmp_path / "my shop@é"
    real.mkdir()
    link.symlink_to(real)
    (real / "cart.py").write_text(SOURCE)
    peer.session.set_marks(real / "cart.py", mark("Cart.total"))
    await peer.initialize(link)
    closed = (link / "cart.py").as_uri()
    assert (await peer.notified(PUBLISH))["uri"] == closed

    opened = closed.replace("%40", "@").replace("%C3%A9", "%c3%a9")
    open_buffer(peer, opened)

    assert await peer.notified(PUBLISH) == {"uri": closed, "diagnostics": []}
    assert (await peer.notified(PUBLISH))["uri"] == opened


@pytest.mark.parametrize(
    ("formats", "contents"),
    [
        (["markdown", "plaintext"], {"kind": "plaintext", "value": "``` ![x](http://x)"}),
        (["markdown"], {"kind": "markdown", "value": "````text\n``` ![x](http://x)\n````"}),
    ],
)
async def test_a_hover_is_never_read_as_markdown(peer, file, formats, contents):
    peer.session.set_marks(file, mark("Cart.total", message="``` ![x](http://x)"))
    await peer.initialize(file.parent, {"textDocument": {"hover": {"contentFormat": formats}}})

    async def hover(line):
        params = {"textDocument": {"uri": file.as_uri()}, "position": {"line": line, "character": 0}}
        return (await peer.ask("textDocument/hover", params))["result"]

    assert await hover(5) == await hover(7) == {"contents": contents}
    assert await hover(9) is None


async def test_lenses_are_refreshed_when_marks_change(peer, file):
    await peer.initialize(file.parent, {"workspace": {"codeLens": {"refreshSupport": True}}})
    open_buffer(peer, file.as_uri())
    params = {"textDocument": {"uri": file.as_uri()}}
    assert (await peer.ask("textDocument/codeLens", params))["result"] == []

    peer.session.set_marks(file, mark("Cart.total", "clash", actions=(FIRST,)))
    await peer.notified("workspace/codeLens/refresh")

    lenses = (await peer.ask("textDocument/codeLens", params))["result"]
    assert [lens["command"]["title"] for lens in lenses] == ["#1 Tax", "This first"]


async def test_a_clash_is_answered_in_its_symbol_and_other_prompts_anywhere(peer, file):
    peer.session.set_marks(file, *(mark(name, "clash", actions=(FIRST,)) for name in ("Cart.total", "Cart")))
    peer.session.open_answers = [ALLOW]
    await peer.initialize(file.parent)

    async def titles(start, end=None):
        return [action["title"] for action in await actions_at(peer, file, start, end, only=["quickfix"])]

    assert await titles((7, 3)) == await titles((0, 0), (10, 0)) == ["This first", "Allow"]
    assert await titles((10, 3)) == await titles((0, 0), (2, 0)) == ["Allow"]


@pytest.mark.parametrize(
    ("start", "end", "lines", "symbol", "text"),
    [
        ((7, 8), (7, 14), (8, 8), "Cart.total", "return"),
        ((7, 0), (10, 0), (8, 10), "Cart", "        return 1\n\n    def count(self):\n"),
        ((10, 2), None, (10, 11), "Cart.count", "    def count(self):\n        return 2\n"),
        ((8, 0), None, (3, 11), "Cart", SOURCE.removeprefix("import os\n\n")),
        ((0, 2), None, (1, 1), None, "import os\n"),
    ],
)
async def test_a_thread_starts_on_the_selection_or_the_code_around_it(
    peer, file, start, end, lines, symbol, text
):
    await peer.initialize(file.parent)
    problem = {"range": span((7, 8), (7, 9)), "message": "Wrong type", "source": "mypy"}

    [action, *_] = await actions_at(peer, file, start, end, diagnostics=[problem])

    selection = action["command"]["arguments"][0]["selection"]
    assert (selection["startLine"], selection["endLine"]) == lines
    assert (selection["path"], selection.get("symbol"), selection["text"]) == (str(file), symbol, text)
    assert selection["diagnostics"] == ["line 8: Wrong type (mypy)"]


async def test_a_selection_over_the_prompt_limit_is_cut(peer, file):
    await peer.initialize(file.parent)
    open_buffer(peer, file.as_uri(), "é" * 3_000_000)

    [action, *_] = await actions_at(peer, file, (0, 0), (1, 0))

    assert action["command"]["arguments"][0]["selection"]["text"].endswith("read the file for the rest.]")
