"""Commands that only read, for an agent that has no other way to look at files.

This decides who is asked, so it knows few commands and only the plainest syntax. `weft_ls.shell` answers
a looser question: a command that writes no file may still send one away.
"""

import os
import re
import shlex
from pathlib import Path

_WORD = r"""(?:'[^']*'|"(?:[^"$`\\]|\\.)*"|[\w@%+=:,./-])+"""
_TOKEN = re.compile(rf"[ \t]*(?:(2>/dev/null|2>&1)(?![^ \t;|])|({_WORD})|(&&|\|\||[|;\n]))")
_SHOW_FILES = frozenset({"cat", "head", "nl", "sed", "tail"})
_HARMLESS = frozenset({"cat", "echo", "grep", "head", "ls", "nl", "pwd", "stat", "tail", "true", "wc"})
_GIT_VERBS = frozenset({"blame", "diff", "log", "ls-files", "rev-parse", "show", "status"})
_DOES_MORE = {
    "find": re.compile(r"-(exec|ok|delete|fprint|fls|files0)"),
    "git": re.compile(r"--(ou|ext|textconv|no-index|contents)"),
    "rg": re.compile(r"--(pre|hostname-bin)"),
}
_PRINT_LINES = re.compile(r"(\d+(,(\d+|\$))?p;?)+")


def only_reads(command: str, cwd: str, folder: str) -> bool:
    """Whether it does nothing but read, and nothing outside `folder`."""
    commands = _simple_commands(command)
    if not commands or not all(map(_is_reader, commands)):
        return False
    words = [word for _, *arguments in commands for word in arguments]
    named = [Path(cwd, part) for word in words for part in (word, word.partition("=")[2], _glued(word))]
    paths = [Path(cwd), *filter(os.path.lexists, named)]
    return all(Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)) for path in paths)


def files_read(command: str, cwd: str) -> list[str]:
    """The files whose text it shows."""
    showing = [words for words in _simple_commands(command) if words[0] in _SHOW_FILES and _is_reader(words)]
    named = [os.path.normpath(Path(cwd, word)) for _, *arguments in showing for word in arguments]
    return list(filter(os.path.isfile, named))


def _glued(word: str) -> str:
    """The value in `-fVALUE`."""
    return word.lstrip("-")[1:] if word.startswith("-") else ""


def _simple_commands(command: str) -> list[list[str]]:
    """Empty if it has an expansion, a redirection or anything else that is not plain."""
    commands: list[list[str]] = [[]]
    position, command = 0, command.strip()
    while position < len(command):
        token = _TOKEN.match(command, position)
        if token is None:
            return []
        if token[2]:
            commands[-1] += shlex.split(token[2])
        elif token[3]:
            commands.append([])
        position = token.end()
    return [words for words in commands if words]


def _is_reader(words: list[str]) -> bool:
    match words:
        case ["sed", "-n", script, *files]:
            return bool(_PRINT_LINES.fullmatch(script)) and not any(name.startswith("-") for name in files)
        case ["git", verb, *_] if verb not in _GIT_VERBS:
            return False
        case [program, *arguments] if program in _DOES_MORE:
            return not any(map(_DOES_MORE[program].match, arguments))
    return words[0] in _HARMLESS
