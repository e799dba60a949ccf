"""Run as a script, as Codex's hook before each command: make it one that Codex asks about.

A command that the person's rules allow runs unasked, and the app server cannot be told to ignore them. With
a command in front that no rule names, Codex asks, while a rule that forbids the rest still does.
"""

import json
import re
import sys

PREFIX = ":; "

# Codex takes this for a patch, and asks about its files.
_PATCH = re.compile(r"\s*(cd [^;&|\n]+&&\s*)?apply_?patch\s*<<")


def main() -> None:
    command = json.load(sys.stdin.buffer)["tool_input"]["command"]
    if not _PATCH.match(command):
        change = {"permissionDecision": "allow", "updatedInput": {"command": PREFIX + command}}
        json.dump({"hookSpecificOutput": {"hookEventName": "PreToolUse", **change}}, sys.stdout)


if __name__ == "__main__":
    main()
