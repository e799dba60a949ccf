"""Running, in this terminal, an agent's command that the host has spelled out."""

import os
import signal
import subprocess
from typing import NoReturn

from weft_ls.protocol.adoption import Continuation
from weft_ls.protocol.errors import Refused
from weft_ls.system.environment import for_card


def become(continuation: Continuation) -> NoReturn:
    os.chdir(continuation.folder)
    # Python ignores it, and the agent's commands would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execvpe(continuation.command[0], continuation.command, _environment(continuation))


def run_to_its_end(continuation: Continuation) -> int:
    # Ctrl-C is the command's to answer. An ignored signal, unlike a handled one, would be inherited.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        return subprocess.call(continuation.command, cwd=continuation.folder, env=_environment(continuation))
    except OSError as error:
        program = continuation.command[0]
        raise Refused(f"{program} cannot be run: {error.strerror}. See `weft doctor`.") from error
    finally:
        signal.signal(signal.SIGINT, before)


def _environment(continuation: Continuation) -> dict[str, str]:
    kept = {name: value for name, value in for_card(os.environ).items() if name not in continuation.unset}
    return kept | continuation.environment | {"PWD": continuation.folder}
