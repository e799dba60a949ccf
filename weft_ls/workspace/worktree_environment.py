"""The variables that whatever runs in a worktree gets."""

import os
from collections.abc import Mapping
from pathlib import Path

from weft_ls.system.address import private_folder
from weft_ls.system.ports import PORTS_EACH
from weft_ls.workspace.worktrees import WorktreeRecord

_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH", "MYPYPATH")
_VIRTUAL_ENVIRONMENTS = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
_ACTIVATION_MARKS = ("VIRTUAL_ENV_PROMPT", "POETRY_ACTIVE", "PIPENV_ACTIVE")


def temp_folder(worktree: WorktreeRecord) -> Path:
    """Not beside the worktree, whose path is too long for the sockets that programs put here."""
    return private_folder() / Path(worktree.folder).name


def in_worktree(environment: Mapping[str, str], worktree: WorktreeRecord, root: Path) -> dict[str, str]:
    """Whatever pointed into the main checkout points into the worktree.

    An active virtual environment elsewhere is left too: it has the main checkout's code installed.
    """

    def moved(entry: str) -> str | None:
        real = Path(os.path.realpath(Path(entry).parent), Path(entry).name)
        inside = Path(entry).is_absolute() and real.is_relative_to(root)
        return str(worktree.folder / real.relative_to(root)) if inside else None

    own = {name: value for name, value in environment.items() if name not in _ACTIVATION_MARKS}
    left = {str(Path(own[name], "bin")) for name in _VIRTUAL_ENVIRONMENTS if own.get(name)}
    for name in filter(own.get, _SEARCH_PATHS):
        entries = [each for each in own[name].split(os.pathsep) if moved(each) or each not in left]
        own[name] = os.pathsep.join(moved(each) or each for each in entries)
    for name in _VIRTUAL_ENVIRONMENTS:
        twin = moved(own.pop(name, ""))
        if twin and (name != "VIRTUAL_ENV" or Path(twin).is_dir()):
            own[name] = twin
    if twin := moved(own.get("CONDA_PREFIX", "")):
        own["CONDA_PREFIX"] = twin
    temp_folder(worktree).mkdir(mode=0o700, exist_ok=True)
    return own | {
        "PORT": str(worktree.port),
        "WEFT_LAST_PORT": str(worktree.port + PORTS_EACH - 1),
        "TMPDIR": str(temp_folder(worktree)),
        "WEFT_WORKTREE_NAME": worktree.name,
        "COMPOSE_PROJECT_NAME": worktree.name,
        "WEFT_MAIN_CHECKOUT": str(root),
    }
