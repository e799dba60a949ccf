"""An editor's attach to a running host, beside the start of a plain pygls server."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import orjson

from benchmarks.hosted import Site
from benchmarks.ratios import compare
from benchmarks.rig import folder_on_disk
from weft_ls.demo.model import ScriptedModel
from weft_ls.relay.connect import frame, receive

_REACH = 0.25
_SETTLING_SECONDS = 5.0
_WEFT = [str(Path(sys.executable).with_name("weft-ls"))]
_PLAIN = [
    sys.executable,
    "-c",
    "from pygls.lsp.server import LanguageServer as L; L('plain', '1').start_io()",
]
_CAPABILITIES = {
    "general": {"positionEncodings": ["utf-8", "utf-16"]},
    "workspace": {"applyEdit": True, "workspaceFolders": True, "codeLens": {"refreshSupport": True}},
    "textDocument": {
        "synchronization": {"didSave": True},
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "publishDiagnostics": {"relatedInformation": True, "dataSupport": True},
    },
    "window": {"showDocument": {"support": True}},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    rounds = parser.parse_args().rounds
    with folder_on_disk() as folder, ScriptedModel() as model:
        site = Site.make(folder, model, {"cart.py": "TOTAL = 0\n"})
        site.fill(cards=100)
        with site.host():
            at_once = _until_initialized(_WEFT, site)
        with site.host():
            time.sleep(_SETTLING_SECONDS)
            first = _until_initialized(_WEFT, site)
            pairs = [
                (_until_initialized(_WEFT, site), _until_initialized(_PLAIN, site)) for _ in range(rounds)
            ]
    weft, plain = zip(*pairs, strict=True)
    compare("Editor attach, plain pygls", weft, plain, _REACH)
    compare("  the first to a host that the CLI started", [first], plain, _REACH)
    compare("  the same, while that host is starting", [at_once], plain)


def _until_initialized(command: list[str], site: Site) -> float:
    params = {"processId": None, "rootUri": site.project.as_uri(), "capabilities": _CAPABILITIES}
    request = orjson.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params})
    began = time.perf_counter()
    with subprocess.Popen(
        command, cwd=site.project, env=site.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        assert server.stdin
        assert server.stdout
        server.stdin.write(frame(request))
        server.stdin.flush()
        reply = receive(server.stdout)
        spent = time.perf_counter() - began
        server.terminate()
    if not reply or "result" not in reply:
        raise SystemExit(f"{command[0]} did not initialize: {reply}")
    return spent


if __name__ == "__main__":
    main()
