"""The first token on a warm spare, and a turn of 30 edits, each beside the bare SDK."""

import argparse
import itertools
import subprocess
import time
from collections.abc import Callable

import psutil

from benchmarks import sample
from benchmarks.bare_sdk import Turn, bare_sdk
from benchmarks.board_editor import BoardEditor
from benchmarks.hosted import Site
from benchmarks.ratios import compare
from benchmarks.rig import folder_on_disk
from weft_ls.demo.model import Say, ScriptedModel, edit, read
from weft_ls.symbols import touched

_FIRST_TOKEN_REACH = 0.5
_TURN_REACH = 1.5
_EDITS = 30
_FILE = "accounts.py"
# Naming a card starts another agent after its turn, which would slow the baseline's.
_SETTINGS = "names = false\n"
_SPARE_SECONDS = 1.2
_QUIET_SECONDS = 0.2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--greetings", type=int, default=7)
    parser.add_argument("--turns", type=int, default=11)
    options = parser.parse_args()
    with folder_on_disk() as folder, ScriptedModel() as model:
        site = Site.make(folder, model, {_FILE: sample.python_file()}, _SETTINGS)
        with site.host() as (host, _), BoardEditor(site) as editor, bare_sdk(site) as bare:
            editor.open(site.project / _FILE)
            race = _Race(site, model, host, editor, bare)
            race.greet()
            race.first_tokens(options.greetings)
            race.edit_turns(options.turns)


class _Race:
    def __init__(
        self,
        site: Site,
        model: ScriptedModel,
        host: psutil.Process,
        editor: BoardEditor,
        bare: Callable[[str], Turn],
    ) -> None:
        self._site, self._model, self._host, self._editor, self._bare = site, model, host, editor, bare
        self._file = site.project / _FILE
        self._original = self._file.read_text()

    def first_tokens(self, rounds: int) -> None:
        weft, bare = zip(*(self.greet() for _ in range(rounds)), strict=True)
        compare("First token on a warm spare, cold bare SDK", weft, bare, _FIRST_TOKEN_REACH)

    def edit_turns(self, rounds: int) -> None:
        weft, bare = zip(*(self._edit(seed) for seed in range(rounds)), strict=True)
        compare(
            f"A turn of {_EDITS} edits, bare SDK", [t[0] for t in weft], [t.whole for t in bare], _TURN_REACH
        )
        compare("  processor time, with an agent's start", [t[1] for t in weft], [t.processor for t in bare])

    def greet(self) -> tuple[float, float]:
        self._model.script("Greet", Say("Hello."), Say("Hello."))
        editor, began = self._editor, time.perf_counter()
        card = _start_card(editor, "Greet")
        # The card may have spoken before the editor could ask to watch it.
        editor.items = {item["id"]: item for item in editor.call("weft/thread", card=card)["items"]}
        editor.until(lambda: any(item["kind"] == "text" and item["text"] for item in editor.items.values()))
        spent = time.perf_counter() - began
        editor.call("weft/wait", cards=[card])
        _await_spare(self._host)
        bare = self._bare("Greet")
        return spent, bare.start + bare.first_token

    def _edit(self, seed: int) -> tuple[tuple[float, float], Turn]:
        expected = self._script_edits(seed)
        before, began = _processor_seconds(self._host), time.perf_counter()
        card = _start_card(self._editor, "Edit")
        self._editor.call("weft/wait", cards=[card])
        spent = time.perf_counter() - began
        _await_spare(self._host)
        used = _processor_seconds(self._host) - before
        claimed = {claim["symbol"] for claim in self._editor.call("weft/claims")["claims"]}
        if claimed != touched(_FILE, self._original, expected):
            raise SystemExit("The edits were not all claimed, so there is no result.")
        self._check_and_restore(expected)
        self._script_edits(seed)
        bare = self._bare("Edit")
        self._check_and_restore(expected)
        return (spent, used), bare

    def _script_edits(self, seed: int) -> str:
        changes = list(itertools.islice(sample.edits(self._original, seed), _EDITS))
        self._model.script("Edit", read(self._file), *(edit(self._file, *change) for change in changes))
        text = self._original
        for old, new in changes:
            text = text.replace(old, new)
        return text

    def _check_and_restore(self, expected: str) -> None:
        if self._file.read_text() != expected:
            raise SystemExit("The edits were not all made, so there is no result.")
        subprocess.run(
            ["git", "checkout", "-q", "."], cwd=self._site.project, env=self._site.environment, check=True
        )


def _start_card(editor: BoardEditor, prompt: str, **params: object) -> int:
    card: int = editor.call("weft/createCard", prompt=prompt, **params)["id"]
    editor.watch(card)
    return card


def _await_spare(host: psutil.Process) -> None:
    """Until the host and its processes are at rest, so that they take nothing from the baseline either."""
    time.sleep(_SPARE_SECONDS)
    before = 0.0
    while (now := _processor_seconds(host)) - before > _QUIET_SECONDS / 10:
        before = now
        time.sleep(_QUIET_SECONDS)


def _processor_seconds(host: psutil.Process) -> float:
    """That of the host and all that it has started."""
    seconds = 0.0
    for process in (host, *host.children(recursive=True)):
        try:
            seconds += sum(process.cpu_times()[:4])
        except psutil.NoSuchProcess:
            continue
    return seconds


if __name__ == "__main__":
    main()
