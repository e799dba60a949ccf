"""OpenCode. It works an edit out, asks with a patch, then writes that text whatever has happened since."""

import json
import os
import re
from collections.abc import Callable
from typing import Any

from weft_ls.agents.acp import opencode_config, rewrites
from weft_ls.agents.acp.calls import (
    SIGNS_OF_WORK,
    Call,
    Change,
    Edits,
    Frame,
    Leave,
    Need,
    Run,
    Settled,
    within,
)
from weft_ls.agents.acp.opencode_patches import patched
from weft_ls.agents.acp.opencode_server import Server
from weft_ls.agents.acp.profile import Profile
from weft_ls.agents.process import Process
from weft_ls.agents.troubles import untrusted_project
from weft_ls.protocol.agent_ports import AgentError
from weft_ls.protocol.cards import Problem

_CONTENT = "OPENCODE_CONFIG_CONTENT"
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to):[ \t]*(.*\S)", re.MULTILINE)


class OpenCode(Profile):
    title = "OpenCode"
    held = True
    uses_client = False
    takes_instructions = True
    computes_early = True

    _is_working = False
    _server: Server | None = None
    _resolved: Frame

    async def prepare(self) -> tuple[list[str], dict[str, str]]:
        if self.launch.untrusted:
            # With its project settings turned off, it still imports the plugins that they name.
            raise AgentError(untrusted_project(self.title))
        environment = dict(self.launch.environment)
        try:
            own = json.loads(environment.get(_CONTENT) or "{}")
        except ValueError as error:
            raise AgentError(self.troubles.not_started(f"{_CONTENT} is not plain JSON: {error}")) from error
        resolved = self._resolved = await self._resolved_config()
        self.barred_commands = opencode_config.subtask_commands(resolved)
        instructions = self.scratch / "instructions.md"
        instructions.write_text(self.launch.instructions)
        config = opencode_config.gated(own, resolved, self.launch, instructions)
        if provider := self.launch.provider:
            environment[opencode_config.KEY_VARIABLE] = provider.key or "none"
        environment[_CONTENT] = json.dumps(config)
        if any(argument.startswith(("--port", "--hostname")) for argument in self.command):
            return self.command, environment
        self._server = Server(self.troubles)
        return [*self.command, *self._server.arguments], environment | self._server.variables

    async def fetch(self, session: str) -> None:
        """A resumed session would go on working in its old folder, whichever one the client names."""
        if self._server is None:
            raise OSError("its command sets a port of its own")
        await self._server.move(session, self.folder)

    async def listen(self, session: str, hear: Callable[[Frame | Problem], None]) -> None:
        if self._server:
            await self._server.follow(session, hear)

    def card_model(self, model: str) -> str:
        return model.removeprefix(f"{opencode_config.PROVIDER}/") if self.launch.provider else model

    def model_id(self, model: str) -> str | None:
        if self.launch.provider is None:
            return model
        return f"{opencode_config.PROVIDER}/{model}" if model == self.launch.tuning.model else None

    def observe(self, update: Frame) -> None:
        # Until the turn's first message is in its record, a second could overtake it.
        self._is_working = update["sessionUpdate"] in SIGNS_OF_WORK or (
            self._is_working and update["sessionUpdate"] != "usage_update"
        )

    def describe(self, call: Call) -> None:
        call.name = call.name or ("bash" if call.kind == "execute" else call.title)
        if call.name == "apply_patch" and not call.paths:
            named = _PATCHED_FILE.findall(str(call.input.get("patchText")))
            call.paths = [within(self.folder, path) for path in named]
        if call.kind == "execute":
            call.paths = []
        for path in call.paths if call.writes else ():
            if path not in call.found:
                call.found[path] = rewrites.contents(path)

    def plan_in(self, call: Call) -> list[Frame] | None:
        return call.input.get("todos") if call.name == "todowrite" else None

    def has_failed(self, call: Call) -> bool:
        details = call.output.get("metadata") or {} if isinstance(call.output, dict) else {}
        return call.status == "failed" or bool(details.get("exit"))

    def need(self, call: Call, asked: Call) -> Need:
        if asked.command is not None:
            place = call.input.get("workdir") or call.input.get("cwd") or "."
            return Run(asked.command, within(self.folder, place))
        reads = call.name in opencode_config.READING_TOOLS
        is_for_folder = asked.kind == "other" and {"parentDir", "directories"} & asked.input.keys()
        if is_for_folder and (call.writes or reads or call.command):
            # The guard asks about the folder when the call itself is asked for, which comes next.
            return Settled()
        if reads and call.input:
            path = within(self.folder, str(call.input.get("filePath") or call.input.get("path") or "."))
            call.paths = [path]
            subjects = [str(call.input.get("pattern", path)), os.path.relpath(path, self.folder)]
            return Leave(is_routine=not opencode_config.would_ask(self._resolved, call.name, subjects))
        if asked.kind != "edit":
            return Leave()
        if call.name == "write" and isinstance(text := call.input.get("content"), str):
            return Edits([rewrites.replacing(asked.input["filepath"], text)])
        files = asked.input.get("files") or [
            {"filePath": asked.input["filepath"], "patch": asked.input["diff"]}
        ]
        return Edits([change for file in files for change in _changes(call, file)])

    def steering(self, prompt: list[Frame]) -> tuple[str, Frame] | None:
        """A second prompt joins the running one."""
        return ("session/prompt", {"prompt": prompt}) if self._is_working else None

    async def recorded(self, text: str) -> None:
        if self._server:
            await self._server.recorded(text)

    def steers_heard(self, update: Frame, pending: int) -> int:
        return pending if update["sessionUpdate"] in SIGNS_OF_WORK else 0

    async def _resolved_config(self) -> dict[str, Any]:
        """The person's settings, from all the places where OpenCode finds them."""
        program = self.command[: self.command.index("acp")] if "acp" in self.command else self.command[:1]
        listing = self.scratch / "config.json"
        # Through a pipe, a long listing is cut short as the program exits.
        command = ["/bin/sh", "-c", 'exec "$@" </dev/null >"$0"', str(listing), *program, "debug", "config"]
        process = await Process.start(
            command, self.folder, self.launch.environment, self.spawned, self.troubles
        )
        try:
            await process.wait()
            text = listing.read_text()
            return dict(json.JSONDecoder().raw_decode(text[text.index("{\n") :])[0])
        except (OSError, ValueError) as error:
            reason = f"`opencode debug config` did not list its settings. {process.last_words}"
            raise AgentError(self.troubles.not_started(reason)) from error
        finally:
            listing.unlink(missing_ok=True)
            await process.end()


def _changes(call: Call, file: Frame) -> list[Change]:
    path = file["filePath"]
    found = call.found.setdefault(path, rewrites.contents(path))

    def rewrite(now: bytes | None) -> bytes | None:
        if now != call.found[path]:
            raise rewrites.outdated(path)
        if file.get("type") in ("delete", "move"):
            return None
        return patched(path, None if file.get("type") == "add" else now, file["patch"])

    changes = [Change(path, rewrite, whole=file.get("type") in ("add", "delete"))]
    if target := file.get("movePath"):
        changes.append(Change(target, lambda _: patched(path, found, file["patch"]), whole=True))
    return changes
