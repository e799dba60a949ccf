"""One question to a model, through a Claude Code that has no tools or hooks and keeps no transcript."""

import asyncio
import json
from collections.abc import Callable

from weft_ls.agents.claude import command
from weft_ls.agents.claude.frames import parse
from weft_ls.agents.claude.meter import spent_in
from weft_ls.protocol.agent_events import Spent
from weft_ls.protocol.agent_ports import Launch

_FLAGS = (
    "--print",
    "--output-format=json",
    "--no-session-persistence",
    "--tools=",
    "--strict-mcp-config",
    "--disable-slash-commands",
    f"--settings={json.dumps({'disableAllHooks': True})}",
)
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    # Or an @path in the question would send that file along.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_MAX_RETRIES": "1",
}


async def ask_aside(launch: Launch, question: str, spawned: Callable[[int], None]) -> tuple[str, list[Spent]]:
    """The launch's instructions are the whole system prompt. The caller ends the process if it cancels.

    The answer is empty where there was none. Raises `OSError`.
    """
    process = await asyncio.create_subprocess_exec(
        launch.program or "claude",
        *launch.arguments,
        *_FLAGS,
        *command.trust_flags(launch),
        f"--system-prompt={launch.instructions}",
        *([f"--model={launch.tuning.model}"] if launch.tuning.model else []),
        cwd=launch.folder,
        env=command.environment(launch) | _VARIABLES,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        start_new_session=True,
    )
    spawned(process.pid)
    output, _ = await process.communicate(question.encode(errors="replace"))
    # With `verbose` in the person's settings, the result is the last of a list.
    frames = (parse(b'{"frames": %s}' % output) or {}).get("frames") or {}
    result = frames[-1] if isinstance(frames, list) else frames
    by_model = result.get("modelUsage") or {}
    answer = "" if result.get("is_error") else str(result.get("result", ""))
    return answer, spent_in(by_model, is_priced=launch.provider is None)
