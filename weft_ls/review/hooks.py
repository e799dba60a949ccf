"""The repository's commit hooks and the project's check, run on a tree that is about to be committed."""

import os
from dataclasses import dataclass

from weft_ls.protocol.cards import Trouble
from weft_ls.protocol.errors import Refused
from weft_ls.review.git_writing import Git
from weft_ls.review.running import Ran, run_check, run_program
from weft_ls.review.scratch import check_out, write_anew
from weft_ls.workspace.workspace import Workspace

_BEFORE_COMMIT = ("pre-commit", "prepare-commit-msg", "commit-msg")


class Troubled(Refused):
    """A refusal that also shows on the card."""

    def __init__(self, trouble: Trouble) -> None:
        super().__init__(f"{trouble.text}\n\n{trouble.output}" if trouble.output else trouble.text)
        self.trouble = trouble


@dataclass(frozen=True)
class Hooks:
    workspace: Workspace
    git: Git
    head: str | None
    branch: str
    """Its full name; empty where HEAD is detached."""
    card: int | None
    """Whose sandbox they run in, and under which they are listed."""

    async def check(self, command: str, tree: str) -> None:
        scratch = await check_out(self.workspace, self.git, tree, self.head or f"ref: {self.branch}")
        ran = await run_check(self.workspace, command, scratch.folder, self.git.environment, self.card)
        if not ran.passed:
            text = f"The check `{command}` failed on HEAD plus this card's changes, so nothing was committed."
            raise Troubled(Trouble(kind="check", text=text, output=ran.output or None))

    async def before_commit(self, tree: str, message: bytes) -> tuple[str, bytes]:
        """The tree and the message as the hooks leave them."""
        folder = await self.git.path_of("hooks")
        if not any(os.access(folder / name, os.X_OK) for name in _BEFORE_COMMIT):
            return tree, message
        head = f"ref: {self.branch}" if self.branch else self.head or ""
        scratch = await check_out(self.workspace, self.git, tree, head)
        ran = await self._run("pre-commit", scratch)
        # The pre-commit framework refuses a commit whose files it has mended, expecting a second try.
        if not ran.passed and (mended := await scratch.run("diff", "--name-only", "--no-renames", "-z")):
            # Not `git add`, which would look into any repository that the hook has left there.
            await scratch.run("update-index", "--remove", "-z", "--stdin", text=mended)
            ran = await self._run("pre-commit", scratch)
        _require(ran, "pre-commit")
        file = scratch.folder / ".git" / "COMMIT_EDITMSG"
        write_anew(file, message)
        _require(await self._run("prepare-commit-msg", scratch, str(file), "message"), "prepare-commit-msg")
        _require(await self._run("commit-msg", scratch, str(file)), "commit-msg")
        return await scratch.line("write-tree"), await self.git.run("stripspace", text=file.read_bytes())

    async def after_commit(self) -> None:
        await self._run("post-commit", self.git)

    async def _run(self, name: str, inside: Git, *arguments: str) -> Ran:
        program = await self.git.path_of("hooks") / name
        if not os.access(program, os.X_OK):
            return Ran(True, "")
        environment = {**self.git.environment, "GIT_EDITOR": ":"}
        # Through the shell, as git runs a hook with no `#!` line.
        command = ["/bin/sh", "-c", '"$0" "$@"', str(program), *arguments]
        scratch = None if inside is self.git else inside.folder
        command = await self.workspace.sandboxes.confine(self.card, command, environment, tree=scratch)
        seconds = self.workspace.settings.current.check_seconds
        return await run_program(self.workspace, command, inside.folder, environment, seconds, self.card)


def _require(ran: Ran, hook: str) -> None:
    if not ran.passed:
        text = f"The repository's {hook} hook refused the commit."
        raise Troubled(Trouble(kind="hook", text=text, output=ran.output or None))
