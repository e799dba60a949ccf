"""What Claude Code reads once, as it starts. A spare that started before a change there is out of date."""

import contextlib
import re
from pathlib import Path

import orjson

from weft_ls.agents.claude import command
from weft_ls.protocol.agent_ports import Launch
from weft_ls.system.address import git_folder_of, work_tree
from weft_ls.system.settings import file_stamp

_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
_IN_SETTINGS_FOLDER = (
    "settings*.json",
    "skills/*/SKILL.md",
    "commands/**/*.md",
    "agents/**/*.md",
    "rules/**/*.md",
    "plugins/installed_plugins.json",
)
_IMPORT = re.compile(r"(?<!\S)@([\w./~-]*\w)")
_LONGEST_INSTRUCTIONS = 1_000_000


def surroundings(launch: Launch) -> object:
    """Equal for as long as a new process would read the same. It blocks."""
    folder, home = Path(launch.folder), command.home_folder(launch)
    above = [folder, *folder.parents]
    settings = [command.config_folder(launch), *(each / ".claude" for each in above)]
    files = _with_imports([each / name for each in above + settings for name in _INSTRUCTIONS], home)
    files |= {each / ".mcp.json" for each in above}
    for each in settings:
        with contextlib.suppress(OSError):
            files |= {file for pattern in _IN_SETTINGS_FOLDER for file in each.glob(pattern)}
    if (tree := work_tree(folder)) and (git := git_folder_of(tree)):
        files.add(git / "HEAD")
    stamps = {file: stamp for file in files if (stamp := file_stamp(file))}
    state = command.config_folder(launch) if launch.environment.get("CLAUDE_CONFIG_DIR") else home
    return stamps, _mcp_servers(state / ".claude.json")


def _with_imports(unread: list[Path], home: Path) -> set[Path]:
    found: set[Path] = set()
    while unread:
        with contextlib.suppress(OSError, RuntimeError):
            file = unread.pop().resolve()
            if file not in found and file.is_file():
                found.add(file)
                with file.open(errors="replace") as text:
                    names = _IMPORT.findall(text.read(_LONGEST_INSTRUCTIONS))
                unread += [home / name[2:] if name.startswith("~/") else file.parent / name for name in names]
    return found


def _mcp_servers(state_file: Path) -> list[object]:
    """The rest of that file changes with every run."""
    with contextlib.suppress(OSError, ValueError, AttributeError):
        state = orjson.loads(state_file.read_bytes())
        scopes = [state, *state.get("projects", {}).values()]
        return [servers for scope in scopes if (servers := scope.get("mcpServers"))]
    return []
