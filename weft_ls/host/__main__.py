"""The detached host, which tells the client that launched it how the start went."""

import contextlib
import json
import os
import sys
from pathlib import Path

from weft_ls.host.greeting import FAILED, STARTED
from weft_ls.host.process import become_host
from weft_ls.protocol.errors import WeftError
from weft_ls.system.address import find_repository


def main(folder: Path) -> int:
    launcher = os.fdopen(os.dup(1), "wb", buffering=0)

    def report(line: bytes) -> None:
        if not launcher.closed:
            # The client may have given up.
            with launcher, contextlib.suppress(BrokenPipeError):
                launcher.write(b"\n%b\n" % line)

    try:
        become_host(find_repository(folder), lambda _: report(STARTED), in_process=False)
    except WeftError as error:
        report(FAILED + json.dumps(str(error)).encode())
        return 1
    report(STARTED)  # If this process lost the lock, the winner listens.
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
