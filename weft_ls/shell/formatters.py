"""Formatters and fixers. A new one is a row of the table."""

import posixpath
import shlex
from typing import NamedTuple

from weft_ls.shell.arguments import Arguments
from weft_ls.shell.effects import Sweep
from weft_ls.shell.invocation import Invocation
from weft_ls.shell.words import UNKNOWN


class _Formatter(NamedTuple):
    endings: str
    valued: str = ""
    writes_with: str = ""
    """Options of which it needs one to write. Empty if it writes by default."""
    spares_with: str = "--check --diff"
    sweeps_by_default: bool = False
    """With no operand it takes the folder that it runs in, and not its standard input."""
    by_file: str = ""
    """What to run instead, if it cannot be aimed at files."""


_PYTHON = ".py .pyi .ipynb"
_SCRIPTS = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte"
_WEB = f"{_SCRIPTS} .json .jsonc .css .scss .less .html .md .mdx .yaml .yml .graphql"
_RUFF = (
    "--config --line-length --target-version --exclude --extend-exclude --select --ignore --extend-select "
    "--fixable --unfixable --output-format --stdin-filename --range --cache-dir --per-file-ignores"
)
_RUFF_CHECK = _Formatter(_PYTHON, _RUFF, "--fix --fix-only --add-noqa", "--diff --no-fix", True)
_GO = _Formatter(".go", "-r -local", "-w")
_BIOME = _Formatter(_WEB, "--config-path", "--write --fix --apply --apply-unsafe", sweeps_by_default=True)
_FORMATTERS = {
    "ruff format": _Formatter(_PYTHON, _RUFF, sweeps_by_default=True),
    "ruff check": _RUFF_CHECK,
    "black": _Formatter(
        _PYTHON,
        "-l --line-length -t --target-version --config --include --exclude --extend-exclude -c --code "
        "--line-ranges -W --workers",
    ),
    "isort": _Formatter(
        _PYTHON,
        "--profile -l --line-length -s --skip --settings-path -p",
        "",
        "--check --check-only -c --diff",
    ),
    "autopep8": _Formatter(_PYTHON, "--max-line-length --select --ignore --exclude", "-i --in-place"),
    "autoflake": _Formatter(_PYTHON, "--imports --exclude", "-i --in-place"),
    "yapf": _Formatter(_PYTHON, "--style -e --exclude -l --lines", "-i --in-place"),
    "pyupgrade": _Formatter(_PYTHON),
    "prettier": _Formatter(
        _WEB,
        "--config --ignore-path --parser --plugin --print-width --tab-width --log-level --trailing-comma",
        "-w --write",
        spares_with="",
    ),
    "eslint": _Formatter(
        _SCRIPTS, "-c --config --ext --rule -f --format --max-warnings --fix-type", "--fix", "", True
    ),
    "stylelint": _Formatter(".css .scss .less", "-c --config", "--fix"),
    "biome format": _BIOME,
    "biome check": _BIOME,
    "biome lint": _BIOME,
    "deno fmt": _Formatter(_WEB, "-c --config", sweeps_by_default=True),
    "dprint fmt": _Formatter("", "-c --config", sweeps_by_default=True),
    "gofmt": _GO,
    "gofumpt": _GO,
    "goimports": _GO,
    "go fmt": _Formatter(".go", spares_with="-n", sweeps_by_default=True, by_file="gofmt -w"),
    "rustfmt": _Formatter(".rs", "--edition --config --config-path --emit"),
    "cargo fmt": _Formatter(".rs", "-p --package --manifest-path", sweeps_by_default=True, by_file="rustfmt"),
    "clang-format": _Formatter("", "--style --lines", "-i", "-n --dry-run"),
    "google-java-format": _Formatter(".java", "--lines", "-i -r --replace"),
    "dotnet format": _Formatter(
        ".cs", "-v --verbosity --include", "", "--verify-no-changes", True, "dotnet format --include"
    ),
    "rubocop": _Formatter(
        ".rb", "-c --config --only --except -f", "-a -A -x --autocorrect --autocorrect-all", "", True
    ),
    "php-cs-fixer fix": _Formatter(".php", "--config --rules", "", "--dry-run", True),
    "stylua": _Formatter(".lua", "-f --config-path -g --glob", spares_with="-c --check"),
    "shfmt": _Formatter(".sh .bash", "-i --indent -ln", "-w --write"),
    "taplo fmt": _Formatter(".toml", "-c --config", sweeps_by_default=True),
    "terraform fmt": _Formatter(".tf .tfvars", valued="-check", spares_with="-check", sweeps_by_default=True),
    "mdformat": _Formatter(".md", "--wrap"),
}


def note_formatter(run: Invocation) -> bool:
    """Returns whether the program is one."""
    length = 2 if " ".join([run.program, *run.words[1:2]]) in _FORMATTERS else 1
    formatter = _FORMATTERS.get(" ".join([run.program, *run.words[1:length]]))
    if formatter is None:
        return False
    given = Arguments(run.words[length:], formatter.valued)
    # `cargo fmt -- --check` hands the option on.
    sparing = f"{formatter.spares_with} --help -h --version"
    if given.has(sparing) or Arguments(given.operands).has(sparing):
        return True
    if formatter.writes_with and not given.has(formatter.writes_with):
        # Ruff also fixes where the project's settings say `fix = true`.
        if formatter is _RUFF_CHECK:
            run.may_write(is_check=True)
        return True
    run.may_write()
    kept = [word for word in run.words if word not in given.operands]
    command = formatter.by_file or shlex.join([*run.launcher, *kept]).replace(UNKNOWN, "")
    for operand in given.operands or (["."] if formatter.sweeps_by_default else []):
        folder, endings = _swept(operand)
        if run.is_folder(folder):
            sweep = Sweep(run.resolve(folder), endings or tuple(formatter.endings.split()), command)
            run.effects.sweeps.append(sweep)
        elif operand != "-":
            run.writes([operand], "edit")
    return True


def _swept(operand: str) -> tuple[str, tuple[str, ...]]:
    """Go's `./...`, and the globs that a formatter expands by itself, cover a folder too."""
    if "*" not in operand:
        return operand.removesuffix("...") or ".", ()
    ending = operand.rpartition("*")[2]
    is_plain = ending.startswith(".") and ending[1:].isalnum()
    return posixpath.dirname(operand.partition("*")[0]) or ".", (ending,) if is_plain else ()
