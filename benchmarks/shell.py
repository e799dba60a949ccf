"""What a shell call costs over the bare SDK in a repository of 100,000 files, and what an idle host uses."""

import argparse
import itertools
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import psutil

from benchmarks.bare_sdk import bare_sdk
from benchmarks.board_editor import BoardEditor
from benchmarks.hosted import Site, verdict
from benchmarks.ratios import compare
from benchmarks.rig import folder_on_disk
from weft_ls.demo.model import Say, ScriptedModel, Step, bash

_REACH = 1.0
_IDLE_REACH = 0.001
_FILES_PER_FOLDER = 20
_IGNORED = ("build", "target", "node_modules")
_SETTLING_SECONDS = 6.0
# The substitutions hide each target, so that only a look at the tree can find it.
_COMMANDS = {
    "only reads": "cat p0/p0/f0.py",
    "writes nothing": "sh /dev/null",
    "runs sed -i": "sed -i s/1/2/ p0/p{0}/f1.py",
    "writes a file": "echo 'B = 1' >> $(printf p0/p{0}/f2.py)",
    "makes a folder": "mkdir $(printf n{0}); echo C > $(printf n{0}/f.txt)",
    "removes a folder": "sh clean.sh n{0}",
    "builds 400 ignored files anew": "sh build.sh",
    "deletes a module": "sh clean.sh p0/p{0}/f3.py",
}
_SCRIPTS = {
    "clean.sh": 'rm -r "$1"\n',
    "build.sh": "rm -rf dist; for n in $(seq 20); do mkdir -p dist/$n; for f in $(seq 20); do\n"
    "echo > dist/$n/$f.o; done; done\n",
    ".gitignore": "".join(f"{name}/\n" for name in (*_IGNORED, "dist")),
}

_Times = dict[str, list[float]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--calls", type=int, default=3)
    parser.add_argument("--idle", type=float, default=12.0, help="seconds")
    options = parser.parse_args()
    with folder_on_disk() as folder, ScriptedModel() as model:
        site = Site.make(folder, model, _SCRIPTS, "names = false\nwarm_spare = false\n")
        _grow(site, options.files)
        with site.host() as (host, _), BoardEditor(site) as editor:
            editor.open(site.project / "p0/p0/f2.py")
            _calls(site, model, editor, options.calls)
            _idle(host, options.idle)


def _calls(site: Site, model: ScriptedModel, editor: BoardEditor, count: int) -> None:
    weft: _Times = defaultdict(list)
    bare: _Times = defaultdict(list)
    statuses = []

    def through_weft(prompt: str) -> None:
        card = editor.call("weft/createCard", prompt=prompt, mode="yolo")["id"]
        editor.watch(card)
        editor.call("weft/wait", cards=[card])

    with bare_sdk(site) as through_sdk:
        for number in range(count):
            _turn(model, through_weft, 2 * number, weft)
            claimed = {claim["path"] for claim in editor.call("weft/claims")["claims"]}
            if not claimed >= {f"p0/p{2 * number}/f1.py", f"p0/p{2 * number}/f2.py"}:
                raise SystemExit("The commands' writes were not all claimed, so there is no result.")
            statuses.append(_status_seconds(site))
            _turn(model, through_sdk, 2 * number + 1, bare)
            statuses.append(_status_seconds(site))
    print("What Weft adds to a shell call, git status")
    for name in _COMMANDS:
        added = statistics.median(weft[name]) - statistics.median(bare[name])
        compare(f"  one that {name}", [added], statuses, _REACH)
    compare(
        "  a host's first, which builds the watch", [weft["first"][0] - bare["first"][0]], statuses, _REACH
    )


def _turn(model: ScriptedModel, run: Callable[[str], object], number: int, times: _Times) -> None:
    """A call takes from one request to the model until the next."""
    commands = {"first": "sh /dev/null", **_COMMANDS}
    asked_at = []

    def timed(step: Step) -> Step:
        def answer(_: object) -> Step:
            asked_at.append(time.perf_counter())
            return step

        return answer

    steps: list[Step] = [*(bash(command.format(number)) for command in commands.values()), Say("Done.")]
    script = model.script("Run", *map(timed, steps))
    run("Run")
    last = script.requests[-1]["messages"]
    if any(isinstance(block, dict) and block.get("is_error") for each in last for block in each["content"]):
        raise SystemExit(f"A command failed, so there is no result: {script.heard[-1000:]}")
    for name, (began, ended) in zip(commands, itertools.pairwise(asked_at), strict=True):
        times[name].append(ended - began)


def _idle(host: psutil.Process, seconds: float) -> None:
    """With an editor attached, and the cards' work uncommitted, so that the host follows files."""
    time.sleep(_SETTLING_SECONDS)
    own = [host, *(child for child in host.children() if child.exe() == host.exe())]
    before = sum(sum(process.cpu_times()[:4]) for process in own)
    time.sleep(seconds)
    share = (sum(sum(process.cpu_times()[:4]) for process in own) - before) / seconds
    outcome = f"at most {_IDLE_REACH:.1%}: {verdict(share <= _IDLE_REACH)}"
    print(f"An idle host and its workers: {share:.2%} of a core over {seconds:g} s, {outcome}")


def _status_seconds(site: Site) -> float:
    began = time.perf_counter()
    _git(site, "status", "--porcelain")
    return time.perf_counter() - began


def _grow(site: Site, files: int) -> None:
    """Each ignored folder holds a tenth as many again."""
    _fill(site.project, files)
    for name in _IGNORED:
        _fill(site.project / name, files // 10)
    _git(site, "add", ".")
    _git(site, "commit", "-qm", "Grow")
    # Git reads a file again while it is no older than the index.
    time.sleep(1)
    _git(site, "status", "--porcelain")


def _fill(folder: Path, files: int) -> None:
    for number in range(files // _FILES_PER_FOLDER):
        inner = folder / f"p{number // 100}" / f"p{number % 100}"
        inner.mkdir(parents=True)
        for name in range(_FILES_PER_FOLDER):
            (inner / f"f{name}.py").write_bytes(b"A = 1\n")


def _git(site: Site, *arguments: str) -> None:
    subprocess.run(
        ["git", *arguments], cwd=site.project, env=site.environment, check=True, capture_output=True
    )


if __name__ == "__main__":
    main()
