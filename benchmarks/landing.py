"""Ten worktrees whose imports overlap: `weft land --all`, beside `git rebase` on each in turn."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

from weft_ls.demo.model import ScriptedModel
from weft_ls.demo.sandbox import isolated_environment

_FILE = "shop.py"


class Project:
    def __init__(self, root: Path, model_url: str, cards: int) -> None:
        self.folder = root / "project"
        self.folder.mkdir(parents=True)
        self._environment = isolated_environment(root / "home", model_url)
        self._cards = cards
        Path(self._environment["WEFT_HOME"], "config.toml").write_text(
            "warm_spare = false\nworktree_pool = 0\n"
        )
        (self.folder / _FILE).write_text(self.text())
        for command in (["init", "-q", "--initial-branch=main"], ["add", "."], ["commit", "-qm", "Begin"]):
            self.run("git", *command)

    def text(self, card: int | None = None, *, imports: bool = True) -> str:
        """A card adds an import at the top, a name to a shared import, and a line to its own function."""
        head = "import os\nfrom util import log\n"
        if card and imports:
            head = f"import os\nimport lib{card}\nfrom util import log, use{card}\n"
        bodies = [f"def task{number}():\n    return {number}\n" for number in range(1, self._cards + 1)]
        if card:
            bodies[card - 1] = bodies[card - 1].replace(":\n", ":\n    log()\n")
        return "\n\n".join([head, *bodies])

    def run(
        self, *command: str, within: Path | None = None, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        folder = within or self.folder
        return subprocess.run(
            command, cwd=folder, env=self._environment, capture_output=True, text=True, check=check
        )

    def landed(self) -> int:
        return self.run("git", "show", f"main:{_FILE}").stdout.count("    log()")


def by_weft(project: Project, cards: int) -> float:
    try:
        for card in range(1, cards + 1):
            started = json.loads(project.run("weft", "start", f"Task {card}", "--worktree", "--json").stdout)
            Path(started["folder"], _FILE).write_text(project.text(card))
        project.run("weft", "wait")
        began = time.perf_counter()
        project.run("weft", "land", "--all", check=False)
        return time.perf_counter() - began
    finally:
        project.run("weft", "host", "stop")


def by_git(project: Project, cards: int, *, imports: bool) -> float:
    """A branch that conflicts is left for a person."""
    folders = {f"task{card}": project.folder.with_name(f"task{card}") for card in range(1, cards + 1)}
    for card, (branch, folder) in enumerate(folders.items(), start=1):
        project.run("git", "worktree", "add", "-q", "-b", branch, str(folder))
        (folder / _FILE).write_text(project.text(card, imports=imports))
    began = time.perf_counter()
    for branch, folder in folders.items():
        project.run("git", "commit", "-qam", branch, within=folder)
        if project.run("git", "rebase", "main", within=folder, check=False).returncode:
            project.run("git", "rebase", "--abort", within=folder)
        else:
            project.run("git", "merge", "--ff-only", branch)
            project.run("git", "worktree", "remove", str(folder))
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=10)
    cards = parser.parse_args().cards
    with tempfile.TemporaryDirectory(prefix="weft-") as name, ScriptedModel() as model:
        apart, git, weft = (
            Project(Path(name, each).resolve(), model.url, cards) for each in ("apart", "git", "weft")
        )
        rows = [
            ("git rebase, no imports", by_git(apart, cards, imports=False), apart),
            ("git rebase", by_git(git, cards, imports=True), git),
            ("weft land --all", by_weft(weft, cards), weft),
        ]
        for title, seconds, project in rows:
            print(
                f"{title:24} {project.landed():3} of {cards} landed  {seconds:6.2f} s  "
                f"{seconds / rows[0][1]:5.1f}"
            )


if __name__ == "__main__":
    main()
