"""Hosts forked from one process that has done their imports, which are most of what a short test costs.

A test that first reaches its host through `weft` or an editor still starts it the way users do.
"""

import functools
import gc
import importlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from weft_ls.host.__main__ import main
from weft_ls.host.process import defer_models
from weft_ls.relay.launch import host_environment
from weft_ls.system.address import find_repository, socket_path

_IMPORTS = ("host.server", "agents.claude.agent", "agents.acp.agent", "lsp.language_server")
_turn = threading.Lock()


def fork_host(folder, environment):
    """Returns once a host listens or has failed. One that was killed is left for a client to replace."""
    if is_listening(folder, environment):
        return
    replace_host(folder, environment)


def replace_host(folder, environment, server=__file__):
    """Whether or not a killed one has left its socket. `server` is a script that calls `serve`."""
    repository = find_repository(folder)
    with _turn:
        parent = _parent(server)
        print(
            json.dumps([str(repository.root), host_environment(repository, environment)]), file=parent.stdin
        )
        parent.stdin.flush()
        assert parent.stdout.readline(), "The process that forks hosts has ended"


def is_listening(folder, environment):
    return socket_path(find_repository(folder), environment).exists()


@functools.cache
def _parent(server):
    """It ends with the test process, whose pipe it reads."""
    return subprocess.Popen(
        [sys.executable, "-P", server],
        cwd="/",
        env={"LANG": "C.UTF-8", "PATH": os.defpath},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def serve(host_main=main):
    defer_models()
    for name in _IMPORTS:
        importlib.import_module(f"weft_ls.{name}")
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for line in sys.stdin:
        hearing, telling = os.pipe()
        if os.fork() == 0:
            os.close(hearing)
            _become_host(host_main, telling, *json.loads(line))
        os.close(telling)
        with os.fdopen(hearing, "rb") as report:
            report.read()
        print(flush=True)


def _become_host(host_main, telling, root, environment):
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    nothing = os.open(os.devnull, os.O_RDONLY)
    for source, target in ((nothing, 0), (telling, 1), (telling, 2)):
        os.dup2(source, target)
    os.close(nothing)
    os.close(telling)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    time.tzset()
    sys.exit(host_main(Path(root)))


if __name__ == "__main__":
    serve()
