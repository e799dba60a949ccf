import asyncio
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.project import wait_until_gone
from weft_ls.system.worker import Worker, WorkerDied


async def test_it_recovers_from_an_error_a_crash_and_a_caller_that_left():
    worker = Worker()
    first = await worker.call(os.getpid)
    with pytest.raises(RuntimeError, match="ValueError"):
        await worker.call(int, "no number")
    assert await worker.call(os.getpid) == first != os.getpid()
    with pytest.raises(WorkerDied):
        await worker.call(signal.raise_signal, signal.SIGKILL)
    assert await worker.call(int, "11", base=2) == 3
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(worker.call(signal.pause), 0.01)
    last = psutil.Process(await worker.call(os.getpid))
    await worker.close()
    assert not last.is_running()


async def test_a_call_that_runs_away_is_ended():
    with pytest.raises(WorkerDied):
        await Worker(deadline_seconds=0.01).call(signal.pause)


async def test_it_ends_when_idle_and_starts_again():
    worker = Worker(idle_seconds=0)
    first = psutil.Process(await worker.call(os.getpid))
    await asyncio.to_thread(wait_until_gone, first)
    assert await worker.call(os.getpid) != first.pid
    await worker.close()


def test_it_ends_with_a_host_that_is_killed():
    program = (
        "import asyncio, os\n"
        "from weft_ls.system.worker import Worker\n"
        "async def main():\n"
        "    print(await (worker := Worker()).call(os.getpid), flush=True)\n"
        "    await asyncio.Event().wait()\n"
        "asyncio.run(main())\n"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as host:
        worker = psutil.Process(int(host.stdout.readline()))
        host.kill()
    wait_until_gone(worker)


@pytest.mark.parametrize("steps", range(1, 8))
async def test_closing_waits_for_a_process_whose_caller_was_cancelled_at_any_step(steps):
    worker, before = Worker(), psutil.Process().children()
    call = asyncio.create_task(worker.call(signal.pause))
    for _ in range(steps):
        await asyncio.sleep(0)
    while call.cancel():
        await asyncio.sleep(0)
    await worker.close()
    assert set(psutil.Process().children()) <= set(before)
