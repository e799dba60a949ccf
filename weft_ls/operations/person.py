"""Operations on what the person holds up: a pause, a branch switch and unsaved text."""

from weft_ls.operations.call import Call, handles
from weft_ls.operations.views import overview
from weft_ls.protocol import messages as m
from weft_ls.protocol import operations
from weft_ls.protocol.base import Empty


@handles(operations.PAUSE)
async def pause(call: Call, _: Empty) -> m.Overview:
    call.workspace.holds.set_paused(True)
    return overview(call.workspace, call.outside)


@handles(operations.RESUME)
async def resume(call: Call, _: Empty) -> m.Overview:
    await call.gatehouse.desk.resume()
    return overview(call.workspace, call.outside)


@handles(operations.SAVE)
async def save(call: Call, params: m.PathParams) -> Empty:
    await call.gatehouse.typing.save(call.file(params.path))
    return Empty()
