"""From a write on disk to the diagnostic in its place in an editor, beside one `ast.parse` of the file."""

import argparse
import time
from collections.abc import Callable

from benchmarks import sample
from benchmarks.board_editor import BoardEditor
from benchmarks.hosted import Site
from benchmarks.ratios import compare
from benchmarks.rig import folder_on_disk
from weft_ls.demo.model import Pause, ScriptedModel, Use, bash, edit, read

_RUN = 5
_REACH = 2.0
_FILE = "accounts.py"
_THINKING_SECONDS = 0.2
_POLL_SECONDS = 0.001


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writes", type=int, default=11)
    writes = parser.parse_args().writes
    with folder_on_disk() as folder, ScriptedModel() as model:
        site = Site.make(folder, model, {_FILE: sample.python_file()}, "warm_spare = false\n")
        with site.host(), BoardEditor(site) as editor:
            scene = _Scene(site, model, editor)
            scene.measure("An agent's edit to its diagnostic, ast.parse", scene.edit, writes)
            scene.measure("  the last of a run of edits", scene.run_of_edits, writes)
            scene.measure("  a command's write", scene.command, writes)
            scene.measure("  another program's write", scene.other_program, writes)
            scene.open()
            scene.measure("  an edit to a file that is open", scene.edit, writes)


class _Scene:
    """A card that stays in one turn, and makes a call when it is told to."""

    def __init__(self, site: Site, model: ScriptedModel, editor: BoardEditor) -> None:
        self._editor = editor
        self._file = site.project / _FILE
        self._is_open = False
        self._writes = 0
        self._symbol = ""
        self._pause = Pause()
        self._script = model.script("Edit", read(self._file), self._pause)
        editor.watch(editor.call("weft/createCard", prompt="Edit", mode="yolo")["id"])

    def open(self) -> None:
        self._editor.open(self._file)
        self._is_open = True

    def measure(self, name: str, write: Callable[[], None], count: int) -> None:
        delays, parses = [], []
        for _ in range(count):
            if not self._pause.reached.wait(60):
                raise SystemExit("The card does not go on, so there is no result.")
            time.sleep(_THINKING_SECONDS)
            parses.append(sample.parse_seconds(self._file.read_text(), rounds=1))
            self._writes += 1
            delays.append(self._delay(write))
        compare(name, delays, parses, _REACH)

    def edit(self) -> None:
        self._call(self._addition())

    def run_of_edits(self) -> None:
        self._call(*(self._addition(f"_{number}") for number in range(_RUN)))
        while f"def {self._symbol}(" not in self._file.read_text():
            time.sleep(_POLL_SECONDS)

    def command(self) -> None:
        self._symbol = f"added_{self._writes}"
        self._call(bash(f"printf '\\n\\ndef {self._symbol}():\\n    pass\\n' >> $(printf {_FILE})"))

    def other_program(self) -> None:
        """It moves the claimed function down."""
        self._file.write_text(self._file.read_text().replace("import math\n", "import os\nimport math\n"))

    def _addition(self, suffix: str = "") -> Use:
        """A new function, whose claim has no place to stand until it is written."""
        self._symbol = f"added_{self._writes}{suffix}"
        return edit(self._file, "import math\n", f"import math\n\n\ndef {self._symbol}():\n    pass\n")

    def _call(self, *steps: Use) -> None:
        pause, self._pause = self._pause, Pause()
        self._script.add(*steps, self._pause)
        pause.release()

    def _delay(self, write: Callable[[], None]) -> float:
        size = self._file.stat().st_size
        write()
        while (status := self._file.stat()).st_size <= size:
            time.sleep(_POLL_SECONDS)
        text, uri = self._file.read_text(), self._file.as_uri()
        if self._is_open:
            self._editor.reload(self._file, version=self._writes)
        place = {"line": text[: text.index(f"def {self._symbol}(")].count("\n"), "character": len("def ")}
        self._editor.until(
            lambda: any(
                (each["data"]["symbol"], each["range"]["start"]) == (self._symbol, place)
                for each in self._editor.diagnostics.get(uri, [])
            ),
            patience=60,
        )
        return time.time() - status.st_ctime


if __name__ == "__main__":
    main()
