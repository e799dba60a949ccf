"""What a lasting yes would allow: no more than Claude Code itself suggests."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from claude_agent_sdk import PermissionUpdate
from claude_agent_sdk.types import PermissionRuleValue, PermissionUpdateDestination

from weft_ls.agents.claude.link import Link
from weft_ls.agents.claude.modes import Modes
from weft_ls.protocol.cards import Choice

_PATTERN_CHARACTERS = re.compile(r"[*?\[\]\\!#]")


@dataclass(frozen=True)
class Grant:
    rules: list[PermissionRuleValue]
    directories: list[str]
    accepts_edits: bool
    project_rules: list[PermissionRuleValue]

    @classmethod
    def suggested(
        cls, suggestions: list[PermissionUpdate], written: str | None, modes: Modes, folder: Path
    ) -> Self:
        allowing = [entry for entry in suggestions if (entry.type, entry.behavior) == ("addRules", "allow")]
        rules = [rule for entry in allowing for rule in entry.rules or []]
        opening = [entry for entry in suggestions if entry.type == "addDirectories"]
        directories = [directory for entry in opening for directory in entry.directories or []]
        directories = [directory for directory in directories if not Path(directory).is_relative_to(folder)]
        offers_edits = any(entry.mode == "acceptEdits" for entry in suggestions)
        project_rules = rules
        # For a write it suggests only a mode, which a project cannot keep: each card has its own.
        if not rules and offers_edits and written and not _PATTERN_CHARACTERS.search(written):
            project_rules = [PermissionRuleValue("Edit", f"/{written}")]
        return cls(rules, directories, offers_edits and not rules and modes.current == "ask", project_rules)

    def choices(self) -> list[Choice]:
        folders = [f"files in {directory}" for directory in self.directories]
        for_card = [*map(_spell, self.rules), *(["all edits"] if self.accepts_edits else []), *folders]
        choices = []
        if for_card:
            choices.append(
                Choice(id="allow-card", title="Allow for this card", description=", ".join(for_card))
            )
        if self.project_rules:
            saved = f"{', '.join(map(_spell, self.project_rules))}, saved in .claude/settings.local.json"
            choices.append(
                Choice(id="allow-project", title="Always allow in this project", description=saved)
            )
        return choices

    def give_to_card(self, link: Link, modes: Modes) -> list[PermissionUpdate]:
        link.remember(
            rules=list(dict.fromkeys([*link.memory.rules, *map(_spell, self.rules)])),
            directories=list(dict.fromkeys([*link.memory.directories, *self.directories])),
        )
        updates = _allowing(self.rules, "session")
        if self.directories:
            updates.append(PermissionUpdate("addDirectories", directories=self.directories))
        if self.accepts_edits and modes.current == "ask":
            modes.change("edits")
            updates.append(PermissionUpdate("setMode", mode="acceptEdits"))
        return updates

    def give_to_project(self) -> list[PermissionUpdate]:
        return _allowing(self.project_rules, "localSettings")


def _allowing(rules: list[PermissionRuleValue], where: PermissionUpdateDestination) -> list[PermissionUpdate]:
    return [PermissionUpdate("addRules", rules=rules, behavior="allow", destination=where)] if rules else []


def _spell(rule: PermissionRuleValue) -> str:
    if rule.rule_content is None:
        return rule.tool_name
    escaped = re.sub(r"[\\()]", r"\\\g<0>", rule.rule_content)
    return f"{rule.tool_name}({escaped})"
