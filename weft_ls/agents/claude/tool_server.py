"""Weft's own tools, as an MCP server inside the host."""

import logging
from collections.abc import Sequence
from functools import partial

from claude_agent_sdk import McpServerConfig, SdkMcpTool, create_sdk_mcp_server

from weft_ls import __version__
from weft_ls.agents.claude.command import TOOL_SERVER
from weft_ls.agents.claude.frames import Frame
from weft_ls.agents.claude.link import Link
from weft_ls.protocol.agent_ports import ToolSpec
from weft_ls.protocol.errors import WeftError

logger = logging.getLogger(__name__)


def tool_servers(specs: Sequence[ToolSpec], link: Link) -> dict[str, McpServerConfig]:
    if not specs:
        return {}
    # The SDK takes a schema that lacks either key for a table of parameter types.
    empty = {"type": "object", "properties": {}}
    tools: list[SdkMcpTool[Frame]] = [
        SdkMcpTool(spec.name, spec.description, {**empty, **spec.schema}, partial(_call, link, spec.name))
        for spec in specs
    ]
    return {TOOL_SERVER: create_sdk_mcp_server(TOOL_SERVER, __version__, tools)}


async def _call(link: Link, name: str, arguments: Frame) -> Frame:
    try:
        return _result(await link.ports.tools.call(name, arguments), failed=False)
    except WeftError as error:
        return _result(str(error), failed=True)
    except Exception as error:
        logger.exception("The tool %s failed", name)
        return _result(f"Weft failed to run this tool: {error!r}", failed=True)


def _result(text: str, *, failed: bool) -> Frame:
    return {"content": [{"type": "text", "text": text}], "is_error": failed}
