"""How a write ends, where Claude Code's frames and hooks come in an awkward order."""

import asyncio
from types import SimpleNamespace

import pytest

from weft_ls.agents.claude import passage
from weft_ls.protocol.intents import Verdict, WriteIntent


class Gate:
    def __init__(self):
        self.log = []

    async def write(self, intent):
        return Verdict()

    async def finish(self, call, succeeded, output=""):
        self.log.append((call, succeeded))

    def is_uneventful(self, call):
        return call == "plain"

    async def hooks_ended(self, call):
        self.log.append((call, "hooks"))


@pytest.fixture
def gate():
    return Gate()


@pytest.fixture
def passages(gate):
    return passage.Passages(SimpleNamespace(ports=SimpleNamespace(gate=gate)))


async def let_tasks_run():
    for _ in range(10):
        await asyncio.sleep(0)


async def test_a_hook_that_overtakes_a_write_s_result_waits_for_it(gate, passages):
    await passages.write(WriteIntent("one", "/a.py", bytes), None)
    await passages.let_settle("a subagent")
    next_hook = asyncio.create_task(passages.let_settle(None))
    await let_tasks_run()
    assert not next_hook.done()
    await passages.finish("one", succeeded=True)
    await next_hook
    assert gate.log == [("one", True)]


async def test_only_an_uneventful_write_is_finished_after_its_batch_and_before_the_next_call(gate, passages):
    for call in ("noted", "plain"):
        await passages.write(WriteIntent(call, f"/{call}.py", bytes), None)
        await passages.conclude(call, succeeded=True)
    await passages.end_batch(None, ["noted", "plain"])
    assert gate.log == [("noted", True)]
    await passages.let_settle(None)
    assert gate.log == [("noted", True), ("plain", True)]


async def test_a_hook_that_may_be_another_write_s_unlocks_neither(gate, passages, monkeypatch):
    monkeypatch.setattr(passage, "_HOOK_LOCK_SECONDS", 0)
    await passages.write(WriteIntent("one", "/a.py", bytes), None)
    await passages.write(WriteIntent("two", "/b.py", bytes), "a subagent")
    passages.await_hooks()
    await let_tasks_run()
    assert not gate.log
    await passages.finish("one", succeeded=True)
    assert gate.log == [("one", True), ("one", "hooks")]
    passages.await_hooks()
    await let_tasks_run()
    assert gate.log[2:] == [("two", True)]
