import asyncio

import pytest

from weft_ls.protocol.client_ports import Changes
from weft_ls.protocol.errors import Refused
from weft_ls.protocol.items import Delta
from weft_ls.protocol.limits import MEBIBYTE
from weft_ls.protocol.messages import ThreadChanged
from weft_ls.relay.connect import frame


async def echo(params):
    return {"got": params}


async def refuse(_):
    raise Refused("That prompt has ended.")


def flood(session, count):
    changed = ThreadChanged(items=[], deltas=[Delta(card=1, item=1, text="x" * MEBIBYTE)])
    for _ in range(count):
        session.pending.put_nowait(Changes(None, changed, frozenset()))


async def test_a_message_may_arrive_a_byte_at_a_time(peer):
    peer.session.handlers["weft/board"] = echo
    body = b'{"jsonrpc":"2.0","id":"a","method":"weft/board","params":{"jsonrpc":"2.0","id":1}}'
    for byte in b"content-type: x\r\ncontent-length:%d\r\n\r\n%b" % (len(body), body):
        peer.writer.write(bytes([byte]))
        await asyncio.sleep(0)

    assert await peer.next() == {"jsonrpc": "2.0", "id": "a", "result": {"got": {"jsonrpc": "2.0", "id": 1}}}


async def test_text_that_is_not_unicode_keeps_its_length(peer):
    peer.session.handlers["weft/reply"] = echo
    params = rb'{"text":"\ud83d \ud83d\ude00 \\ud83d ' + b'\xff"}'
    peer.writer.write(frame(b'{"jsonrpc":"2.0","id":1,"method":"weft/reply","params":%b}' % params))

    assert (await peer.next())["result"]["got"]["text"] == "\ufffd 😀 \\ud83d \ufffd"


async def test_cancelling_ends_a_wait_but_lets_a_change_finish(peer):
    release = asyncio.Event()

    async def slow(_):
        await release.wait()
        return {}

    peer.session.handlers = {"weft/wait": slow, "weft/stop": slow}
    for method in ("weft/stop", "weft/wait"):
        peer.send(method, id=method)
        peer.send("$/cancelRequest", {"id": method})

    cancelled = await peer.next()
    release.set()

    assert (cancelled["id"], cancelled["error"]["code"]) == ("weft/wait", -32800)
    assert await peer.next() == {"jsonrpc": "2.0", "id": "weft/stop", "result": {}}


async def test_a_fault_in_an_operation_is_an_error_and_the_connection_lives(peer):
    peer.session.handlers = {"weft/board": echo}

    assert "weft host logs" in (await peer.ask("weft/claims"))["error"]["message"]
    assert (await peer.ask("weft/board", []))["result"] == {"got": {}}


@pytest.mark.parametrize(("editor", "shown"), [("helix", True), ("Neovim", False)])
async def test_a_refused_command_is_shown_where_the_editor_would_hide_it(peer, tmp_path, editor, shown):
    peer.session.handlers["weft/answer"] = refuse
    await peer.initialize(tmp_path, clientInfo={"name": editor})

    reply = await peer.ask("workspace/executeCommand", {"command": "weft.answer", "arguments": [{}]})

    assert reply["error"] == {"code": -32803, "message": "That prompt has ended."}
    assert [each["params"]["message"] for each in peer.unread] == ["Weft: That prompt has ended."] * shown


async def test_a_capability_that_cannot_be_read_costs_only_itself(peer, tmp_path):
    odd = {
        "general": {"positionEncodings": ["utf-8"]},
        "textDocument": {"hover": {"contentFormat": ["html"]}},
    }

    assert (await peer.initialize(tmp_path, odd))["positionEncoding"] == "utf-8"


async def test_changes_are_taken_only_as_fast_as_the_client_reads(peer):
    flood(peer.session, 20)

    await peer.notified("weft/threadChanged")
    assert peer.session.pending.qsize() > 10

    for _ in range(19):
        await peer.notified("weft/threadChanged")


@pytest.mark.parametrize("stall_seconds", [0.05])
async def test_a_client_that_stays_stalled_is_disconnected(peer):
    flood(peer.session, 20)

    await asyncio.wait_for(peer.serving, 30)

    assert peer.session.pending.qsize() > 10


async def test_an_editor_that_fell_too_far_behind_is_told_so(peer, tmp_path):
    await peer.initialize(tmp_path)
    peer.session.pending.put_nowait(Refused("This client fell too far behind."))

    assert "too far behind" in (await peer.notified("window/showMessage"))["message"]
    await asyncio.wait_for(peer.serving, 30)
