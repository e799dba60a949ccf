import asyncio
import contextlib

from weft_ls.system import background


async def test_a_task_whose_clean_up_hides_its_cancellation_still_ends(monkeypatch):
    monkeypatch.setattr(background, "_CLEAN_UP_SECONDS", 0)
    began = asyncio.Event()

    async def work():
        with contextlib.suppress(OSError):
            try:
                began.set()
                await asyncio.Event().wait()
            finally:
                raise OSError("Directory not empty")
        await asyncio.Event().wait()

    tasks = background.Background()
    task = tasks.start(work())
    await began.wait()
    await tasks.cancel()
    assert task.cancelled()
