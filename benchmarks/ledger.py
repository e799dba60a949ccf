"""The size of the store after 1,000 edits of a 100 KB file, and after they are committed."""

import asyncio
import os
import time
from itertools import islice
from pathlib import Path

from benchmarks import rig, sample
from weft_ls.gate import Gatehouse
from weft_ls.review.committing import Committer, Order
from weft_ls.system import schema
from weft_ls.system.address import find_repository
from weft_ls.system.parsing import Parser
from weft_ls.system.store import Store
from weft_ls.workspace.workspace import Workspace

_EDITS = 1000
_LINES = 3100


async def measure(folder: Path) -> None:
    path = rig.repository(folder, sample.python_file(_LINES))
    store = Store(folder / "store", schema.REPOSITORY)
    workspace = Workspace(find_repository(path.parent), store, Parser())
    _, gate = rig.working_card(Gatehouse(workspace), path.parent)
    size = path.stat().st_size
    print(
        f"A file of {size / 1000:.0f} kB, edited {_EDITS} times\n{'':22}contents  whole store  contents/file"
    )

    def report(moment: str) -> None:
        store.value("PRAGMA wal_checkpoint(TRUNCATE)")
        contents = store.value("SELECT sum(length(packed)) FROM contents") or 0
        whole = store.path.stat().st_size
        print(f"{moment:20}{contents / 1000:7.0f} kB{whole / 1000:10.0f} kB{contents / size:15.2f}")

    report("before")
    for old, new in islice(sample.edits(path.read_text()), _EDITS):
        await rig.edit(gate, path, old, new)
    report("after the edits")
    began = time.perf_counter()
    await Committer(workspace).commit(Order([1], os.environ))
    seconds = time.perf_counter() - began
    report("after their commit")
    print(f"The commit took {seconds / sample.parse_seconds(path.read_text()):.0f} times one ast.parse.")
    await workspace.parser.close()
    store.close()


if __name__ == "__main__":
    with rig.folder_on_disk() as made:
        asyncio.run(measure(made))
