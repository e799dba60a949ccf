"""Programs that only run another: `env`, `timeout`, `uv run`, `npx` and their like."""

import re
from dataclasses import replace
from typing import NamedTuple

from weft_ls.shell.arguments import Arguments
from weft_ls.shell.invocation import Invocation
from weft_ls.shell.words import UNKNOWN


class _Launcher(NamedTuple):
    valued: str = ""
    chdir: str = ""
    skips: int = 0
    """Operands of its own, before the program."""


_UV = _Launcher(
    "--with --with-editable --with-requirements --from --python -p --project --directory --package --extra "
    "--group --only-group --no-group --env-file --index --index-url --config-file -w",
    "--directory",
)
_NODE = _Launcher("-p --package -w --workspace --filter -F -C --dir --cwd --prefix", "-C --dir --cwd")
_LAUNCHERS = {
    "builtin": _Launcher(),
    "command": _Launcher(),
    "exec": _Launcher("-a"),
    "env": _Launcher("-u --unset -C --chdir", "-C --chdir"),
    "nice": _Launcher("-n --adjustment"),
    "nohup": _Launcher(),
    "setsid": _Launcher(),
    "stdbuf": _Launcher("-i -o -e"),
    "sudo": _Launcher("-u -g -D --user --group --chdir", "-D --chdir"),
    "time": _Launcher("-f -o"),
    "timeout": _Launcher("-k -s --kill-after --signal", skips=1),
    "xargs": _Launcher("-I -n -P -L -d -a -s -E"),
    "uvx": _UV,
    "uv run": _UV,
    "uv tool run": _UV,
    "pipx run": _Launcher("--spec --python"),
    "poetry run": _Launcher("-C --directory", "-C --directory"),
    "pdm run": _Launcher(),
    "pipenv run": _Launcher(),
    "hatch run": _Launcher(),
    "rye run": _Launcher(),
    "pixi run": _Launcher("-e --environment"),
    "conda run": _Launcher("-n --name -p --prefix --cwd", "--cwd"),
    "bundle exec": _Launcher(),
    "npx": _NODE,
    "bunx": _NODE,
    "bun x": _NODE,
    "npm exec": _NODE,
    "pnpm exec": _NODE,
    "pnpm dlx": _NODE,
    "yarn exec": _NODE,
    "yarn dlx": _NODE,
}
_PYTHON = re.compile(r"python[\d.]*")
_ASSIGNMENT = re.compile(r"\w+=")
# `yarn prettier` runs that program, but `yarn rm` is yarn's own.
_RUN_BY_NAME = frozenset({"prettier", "eslint", "biome", "stylelint", "jest", "vitest", "tsc"})


def launched(run: Invocation) -> Invocation:
    """The program that really runs. Its words are empty if none does."""
    while run.words and (inner := _inner(run)):
        run = inner
    return run


def _inner(run: Invocation) -> Invocation | None:
    program, rest = run.program, run.words[1:]
    if _PYTHON.fullmatch(program) and rest[:1] == ("-m",):
        return _handing_over(run, list(rest[1:]), run.folder)
    if program in ("yarn", "pnpm", "bun") and rest and rest[0] in _RUN_BY_NAME:
        return _handing_over(run, list(rest), run.folder)
    own = Arguments(rest, _UV.valued if program == "uv" else _NODE.valued, stop_at_operand=True)
    for length in range(3):
        verbs = own.operands[:length]
        if launcher := _LAUNCHERS.get(" ".join([program, *verbs])):
            before = len(rest) - len(own.operands)
            words = [*rest[:before], *own.operands[length:]]
            return _through(run, launcher, Arguments(words, launcher.valued, stop_at_operand=True))
    return None


def _through(run: Invocation, launcher: _Launcher, given: Arguments) -> Invocation:
    words = given.operands[launcher.skips :]
    while words and _ASSIGNMENT.match(words[0]):
        words = words[1:]
    if run.program == "command" and given.has("-v -V"):
        words = []
    inner = _handing_over(run, words, run.resolve(given.value(launcher.chdir) or "."))
    if run.program != "xargs" or not words:
        return inner
    fed = run.stdin.split() if run.stdin is not None else [UNKNOWN]
    if mark := given.value("-I"):
        words = [word.replace(mark, fed[0] if len(fed) == 1 else UNKNOWN) for word in words]
    return replace(inner, words=(*words, *(() if mark else fed)), stdin=None, launcher=run.launcher)


def _handing_over(run: Invocation, words: list[str], folder: str) -> Invocation:
    launcher = (*run.launcher, *run.words[: len(run.words) - len(words)])
    if words:
        # `npx prettier@3`
        words = [re.sub(r"(?<=\w)(@|==)[\w.^~]+$", "", words[0]), *words[1:]]
    return replace(run, words=tuple(words), folder=folder, launcher=launcher)
