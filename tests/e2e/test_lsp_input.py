"""Clients that misbehave: each gets a clear error, and the host lives on."""

import json

import pytest

from tests.support.editor import Editor, ResponseError
from tests.support.project import CART
from weft_ls.protocol.limits import MEBIBYTE, MESSAGE_BYTES
from weft_ls.relay.connect import frame

BAD_BYTES = [
    (frame(b"{nope"), -32700, "not JSON"),
    (frame(b""), -32700, "not JSON"),
    (frame(b"[" * 100_000), -32700, "not JSON"),
    (b"hello there\n", -32700, "headers"),
    (b'{"jsonrpc":"2.0","id":1,"method":"weft/board"}', -32700, "Content-Length"),
    (b"Content-Length: many\r\n\r\n{}", -32700, "headers"),
    (b"Content-Length: -2\r\n\r\n{}", -32700, "headers"),
    (b"Content-Type: text/plain\r\n\r\n{}", -32700, "headers"),
    (b"x" * 5000, -32700, "headers"),
    (frame(b'[{"jsonrpc":"2.0","id":1,"method":"weft/board"}]'), -32600, "Batches"),
    (frame(b"7"), -32600, "object"),
    (frame(b"{}"), -32600, "jsonrpc"),
    (frame(b'{"jsonrpc":"2.0","id":"x","method":7}'), -32600, "method"),
    (frame(b'{"jsonrpc":"2.0","id":{},"method":"weft/board"}'), -32600, "id"),
]
BAD_REQUESTS = [
    ("weft/nothing", {}, -32601, "weft/nothing"),
    ("weft/release", {}, -32601, "weft/release"),
    ("_weft/hello", {}, -32601, "_weft/hello"),
    ("textDocument/rename", {}, -32601, "rename"),
    ("textDocument/didOpen", {}, -32601, "didOpen"),
    ("initialize", {}, -32600, "once"),
    ("weft/card", None, -32602, "card"),
    ("weft/card", {"card": "1"}, -32602, "card"),
    ("weft/card", {"card": 99}, -32602, "99"),
    ("weft/card", [1], -32602, ""),
    ("weft/createCard", {"prompt": None}, -32602, "prompt"),
    ("weft/createCard", {"prompt": "x" * (MEBIBYTE + 1)}, -32602, "1 MiB"),
    ("textDocument/hover", None, -32602, "textDocument/hover"),
    ("textDocument/hover", {"textDocument": {"uri": None}, "position": {}}, -32602, "uri"),
    ("textDocument/codeAction", {"textDocument": {"uri": "file:///a"}}, -32602, "range"),
    ("workspace/executeCommand", None, -32602, "command"),
    ("workspace/executeCommand", {"command": "weft.release"}, -32602, "weft.release"),
    ("workspace/executeCommand", {"command": "weft.card", "arguments": [1, 2]}, -32602, "one object"),
]


def error_for(editor, data):
    since = len(editor.messages)
    editor.write(data)
    return editor.wait_for_message(lambda message: "error" in message, since)


def test_each_malformed_message_gets_an_error_and_the_connection_goes_on(project):
    with Editor(project.folder, project.environment) as editor:
        for data, code, words in BAD_BYTES:
            error = error_for(editor, data)["error"]
            assert (error["code"], words in error["message"]) == (code, True), (data[:60], error)
            assert editor.request("weft/board") == {"cards": []}

        for method, params, code, words in BAD_REQUESTS:
            with pytest.raises(ResponseError, match=words or None) as raised:
                editor.request(method, params)
            assert raised.value.code == code, method

        editor.notify("textDocument/didOpen", {"textDocument": {"uri": editor.uri(CART), "text": None}})
        editor.wait_for_notification("window/showMessage", lambda shown: "didOpen" in shown["message"])
        editor.notify("$/unknown")
        editor.notify("$/cancelRequest", {"id": 12345})
        editor.change("never-opened.py", "x")
        editor.write(frame(b'{"jsonrpc":"2.0","id":"never-asked","result":1}'))

        body = b'{"jsonrpc":"2.0","id":"lower","method":"weft/board"}'
        editor.write(b"content-length: %d\r\n\r\n%b" % (len(body), body))
        assert editor.result("lower") == {"cards": []}


def test_a_bad_start_does_not_stop_a_good_one(project):
    with Editor(project.folder, project.environment, initialize=False) as editor:
        assert error_for(editor, b"{oops")["error"]["code"] == -32700
        with pytest.raises(ResponseError, match="Send `initialize`"):
            editor.hover(CART, 0)
        with pytest.raises(ResponseError, match="capabilities"):
            editor.request("initialize", {"processId": None})

        editor.initialize()

        assert editor.hover(CART, 0) is None


def test_an_oversize_message_is_refused_before_it_has_arrived(project):
    start, end = b'{"jsonrpc":"2.0","id":"big","method":"weft/createCard","params":{"prompt":"', b'"}}'
    with Editor(project.folder, project.environment) as editor:
        message = frame(start + b"x" * MESSAGE_BYTES + end)
        refusal = error_for(editor, message[:1000])
        assert (refusal["id"], "64 MiB" in refusal["error"]["message"]) == ("big", True)
        editor.write(message[1000:])

        id_last = {
            "jsonrpc": "2.0",
            "params": {"prompt": "x" * MESSAGE_BYTES},
            "id": "last",
            "method": "weft/createCard",
        }
        editor.write(frame(json.dumps(id_last).encode()))
        with pytest.raises(ResponseError, match="64 MiB"):
            editor.result("last")

        assert editor.request("weft/board") == {"cards": []}


def test_a_stalled_client_delays_nobody_and_catches_up_on_the_latest_state(project):
    tags = [f"{number:03}" + "x" * 190 for number in range(100)]
    card = project.call("createCard", prompt="Later", backlog=True, tags=tags)["id"]
    with project.connect() as stalled, project.connect() as lively:
        stalled.call("watch", board=True)
        for number in range(300):
            lively.call("updateCard", card=card, title=f"Title {number}")

        titles = []
        while "Title 299" not in titles:
            titles += [each["title"] for each in stalled.notification()["params"]["cards"]]

    assert len(titles) < 150


def test_a_wait_can_be_cancelled(project):
    card, _, _ = project.start_holding("Go on and on")
    with Editor(project.folder, project.environment) as editor:
        waiting = editor.begin("weft/wait", {"cards": [card]})
        editor.notify("$/cancelRequest", {"id": waiting})

        with pytest.raises(ResponseError, match="cancelled"):
            editor.result(waiting)


def test_exit_ends_only_its_own_connection_with_the_code_that_lsp_gives(project):
    host = project.host()
    with (
        Editor(project.folder, project.environment) as abrupt,
        Editor(project.folder, project.environment) as polite,
    ):
        abrupt.notify("exit")
        assert abrupt.process.wait() == 1

        polite.request("shutdown")
        with pytest.raises(ResponseError, match="shut down"):
            polite.request("weft/board")
        polite.notify("exit")
        assert polite.process.wait() == 0

    assert project.host() == host
    assert not any(message.get("method", "").startswith("_weft") for message in polite.messages)
