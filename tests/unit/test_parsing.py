"""The host's parser: what it answers inline, and the life of its worker."""

import asyncio
import contextlib
import os
import signal
import sys
import uuid

import psutil
import pytest

from tests.support.project import wait_until_gone
from weft_ls.symbols.reading import build_outline
from weft_ls.system.parsing import Parser

LARGE = "".join(f"def function_{number}():\n    return {number}\n\n" for number in range(800))


@pytest.fixture
async def parser():
    parser = Parser()
    yield parser
    await parser.close()


def new_path():
    """Outlines are cached by path for the whole process."""
    return f"{uuid.uuid4().hex}.py"


async def test_cheap_cases_start_no_worker(parser):
    assert await parser.touched(new_path(), "A = 1\n", "A = 2\n") == {"A"}
    assert await parser.touched(new_path(), LARGE, LARGE) == set()
    assert await parser.touched(new_path(), LARGE, "\0") == {"*"}
    assert await parser.touched("notes.txt", LARGE, "") == {"*"}
    assert parser.worker.pid is None


@pytest.mark.parametrize("text", [LARGE, "def f(:\n    '\udce9'\n"], ids=["large", "broken"])
async def test_the_worker_gives_the_same_outline(parser, text):
    assert await parser.outline(new_path(), text) == build_outline("a.py", text)
    assert parser.worker.pid is not None


async def test_the_worker_primes_the_cache_for_later_edits(parser):
    path = new_path()
    await parser.outline(path, LARGE)
    await parser.close()
    assert await parser.touched(path, LARGE, LARGE.replace("return 7\n", "pass\n")) == {"function_7"}


async def test_a_grammar_runs_only_in_the_worker(parser):
    assert await parser.touched(new_path() + ".go", "const A = 1\n", "const A = 2\n") == {"A"}
    assert parser.worker.pid is not None


async def test_the_worker_merges(parser):
    base, ours = "A = 1\nB = 1\n", "A = '\udce9'\nB = 1\n"
    assert await parser.merge(new_path(), base, ours, "A = 1\nB = 2\n") == "A = '\udce9'\nB = 2\n"
    assert await parser.merge(new_path(), base, ours, "A = 2\nB = 1\n") is None
    assert parser.worker.pid is not None


async def test_a_dead_worker_is_replaced(parser):
    await parser.outline(new_path(), LARGE)
    first = parser.worker.pid
    os.kill(first, signal.SIGKILL)
    assert (await parser.outline(new_path(), LARGE)).enclosing(0) == "function_0"
    assert parser.worker.pid not in (None, first)


async def test_a_caller_that_gives_up_does_not_mix_up_the_answers(parser):
    asks = [asyncio.create_task(parser.outline(new_path(), f"N{number} = 1\n{LARGE}")) for number in range(3)]
    asyncio.get_running_loop().call_soon(asks[0].cancel)
    assert [found.enclosing(0) for found in await asyncio.gather(*asks[1:])] == ["N1", "N2"]


async def test_a_parse_past_its_deadline_is_the_whole_file():
    parser = Parser(deadline_seconds=1e-5)
    assert await parser.touched(new_path(), "", LARGE) == {"*"}
    assert parser.worker.pid is None
    await parser.close()


async def test_an_idle_worker_is_ended_and_another_starts_when_needed():
    parser = Parser(idle_seconds=0)
    for _ in range(2):
        assert (await parser.outline(new_path(), LARGE)).parsed
        if pid := parser.worker.pid:
            with contextlib.suppress(psutil.NoSuchProcess):
                await asyncio.to_thread(wait_until_gone, psutil.Process(pid))
    await parser.close()


async def test_closing_ends_the_worker_and_answers_those_who_wait(parser):
    await parser.outline(new_path(), LARGE)
    worker = psutil.Process(parser.worker.pid)
    worker.suspend()
    waiting = asyncio.create_task(parser.touched(new_path(), "", LARGE))
    await asyncio.create_task(parser.close())
    assert await waiting == {"*"}
    assert not worker.is_running()


async def test_the_worker_exits_when_its_host_is_killed(tmp_path):
    (tmp_path / "libcst.py").write_text("raise SystemExit('imported from the project')")
    script = """if True:
        import asyncio, os
        from weft_ls.system.parsing import Parser
        async def main():
            parser = Parser()
            print((await parser.outline("a.py", "type T = int")).enclosing(0), flush=True)
            os.kill(os.getpid(), 9)
        asyncio.run(main())
    """
    pipe = asyncio.subprocess.PIPE
    host = await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",
        "-c",
        script,
        stdout=pipe,
        stderr=pipe,
        cwd=tmp_path,
        env={"HOME": str(tmp_path)},
    )
    # The worker inherits the host's stderr, so that closes only when both are gone.
    assert await host.communicate() == (b"T\n", b"")
    assert host.returncode == -signal.SIGKILL


async def test_a_second_worker_starts_only_for_a_parse_that_others_keep_waiting(parser):
    assert not await parser.worker.call(eval, "'asyncio' in __import__('sys').modules")
    assert (await parser.outline(new_path(), LARGE)).parsed
    assert parser._relief.pid is None
    endless = asyncio.create_task(parser.worker.call(signal.pause))
    await asyncio.sleep(0)
    assert (await parser.outline(new_path(), LARGE)).parsed
    assert parser._relief.pid not in (None, parser.worker.pid)
    endless.cancel()
    await asyncio.wait([endless])
