"""The table of commands, and the parsing of a command line."""

import re
from typing import Any

from cyclopts import App, CycloptsError, Group, Parameter, UnknownOptionError, UnusedCliTokensError
from pydantic import ValidationError

from weft_ls import __version__
from weft_ls.cli.commands import (
    adopt,
    agents,
    auto_run,
    board,
    cards,
    commit,
    copilot,
    facts,
    folders,
    github,
    held,
    host,
    install,
    merge_driver,
    money,
    notify,
    outside,
    pads,
    plans,
    review,
    rules,
    schedules,
    secrets,
    services,
    setup,
    stores,
    threads,
    tools,
    trust,
    webhooks,
    worktrees,
)
from weft_ls.cli.family import Command, Family
from weft_ls.protocol.base import explain
from weft_ls.protocol.errors import Misuse

_COMMANDS: dict[str, list[Command | Family]] = {
    "Threads": [
        threads.start,
        threads.show,
        threads.reply,
        threads.answer,
        threads.wait,
        auto_run.explain,
        threads.run,
        threads.retry,
        threads.stop,
        held.FAMILY,
        schedules.FAMILY,
    ],
    "Board": [
        board.board,
        board.watch,
        board.claims,
        board.pause,
        board.resume,
        copilot.copilot,
        *stores.COMMANDS,
    ],
    "Plans": [plans.plans, plans.FAMILY],
    "Review": [
        review.pile,
        review.review,
        review.diff,
        review.keep,
        review.reject,
        review.assign,
        review.comment,
        review.uncomment,
        review.send,
        commit.commit,
        commit.undo,
        commit.redo,
        commit.rewind,
        review.blame,
        review.changelog,
    ],
    "Worktrees": [*worktrees.COMMANDS, *github.FAMILIES],
    "Agents": [
        *agents.COMMANDS,
        *adopt.COMMANDS,
        *money.COMMANDS,
        rules.personas,
        rules.rules,
        rules.SKILLS,
        tools.FAMILY,
    ],
    "Memory": [facts.fact, facts.FAMILY, facts.forget, pads.FAMILY],
    "Services": [services.FAMILY, *services.COMMANDS],
    "Cards": [
        cards.move,
        cards.rename,
        cards.set_,
        cards.tag,
        cards.untag,
        cards.star,
        cards.unstar,
        cards.read,
        cards.unread,
        cards.archive,
        cards.restore,
        cards.delete,
    ],
    "Outside agents": [outside.FAMILY, *outside.COMMANDS, *install.COMMANDS, copilot.mcp],
    "Setup": [
        *setup.COMMANDS,
        trust.trust,
        folders.folders,
        merge_driver.merge_driver,
        host.FAMILY,
        notify.FAMILY,
        secrets.FAMILY,
        webhooks.FAMILY,
    ],
}
_NOT_TEXT = re.compile(r"--|-h|-m|-[\d.]+|--[a-z][a-z-]*(=.*)?", re.DOTALL)
_TEXT_MARK = "\0"  # No argument can contain it.
_LONGEST_COMPLAINT = 400


def run_command(words: list[str]) -> int:
    app = build_app()
    try:
        command, bound, _ = app.parse_args(
            [_mark_text(word) for word in words], print_error=False, exit_on_error=False, verbose=False
        )
    except CycloptsError as error:
        raise Misuse(_explain_parse_error(error)) from error
    for name, value in bound.arguments.items():
        bound.arguments[name] = _unmark(value)
    try:
        return command(*bound.args, **bound.kwargs) or 0
    except ValidationError as error:
        raise Misuse(f"{explain(error)}. See `weft {words[0]} --help`.") from error


def build_app() -> App:
    app = App(
        name="weft",
        help="A board of coding agents that keeps them out of each other's functions.\n\n"
        "`weft --remote HOST:FOLDER COMMAND` runs any command on another machine, over ssh.",
        version=__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative=(), show_default=False, json_list=False),
    )
    groups = {title: Group(title, sort_key=position) for position, title in enumerate(_COMMANDS)}
    for title, entries in _COMMANDS.items():
        for position, entry in enumerate(entries):
            if isinstance(entry, Family):
                app.command(_family_app(entry, groups[title], position))
            else:
                app.command(entry, group=groups[title], sort_key=position, version_flags=())
    for flag in ("--help", "--version"):
        app[flag].group = (groups["Setup"],)
    return app


def _family_app(family: Family, group: Group, position: int) -> App:
    app = App(name=family.name, help=family.help, group=group, sort_key=position)
    if family.default:
        app.default(family.default)
    for place, command in enumerate(family.commands):
        app.command(command, alias=family.aliases.get(command), sort_key=place, version_flags=())
    return app


def _mark_text(word: str) -> str:
    """Hide the leading hyphen of a word that cannot be an option, such as `- fix the login`.

    The parser's own switch for this would take a mistyped option for a prompt, and start a card on it.
    """
    return _TEXT_MARK + word if word.startswith("-") and not _NOT_TEXT.fullmatch(word) else word


def _unmark(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_unmark, value))
    return value.removeprefix(_TEXT_MARK) if isinstance(value, str) else value


def _explain_parse_error(error: CycloptsError) -> str:
    said = str(error)
    if isinstance(error, UnusedCliTokensError):
        said = f"This command does not take `{' '.join(error.unused_tokens or ())}`."
    reason = said.replace(_TEXT_MARK, "").strip()[:_LONGEST_COMPLAINT]
    advice = f"See `{' '.join(['weft', *(error.command_chain or ()), '--help'])}`."
    if isinstance(error, UnknownOptionError):
        advice += " If that was meant as text, put `--` before it."
    return f"{reason}\n{advice}"
