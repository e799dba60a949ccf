"""Weft's tools, reached through the bridge's command by the MCP library's own client."""

import asyncio
from pathlib import Path

from mcp import ClientSession, StdioServerParameters, stdio_client

from weft_ls.agents.tool_bridge import ToolBridge
from weft_ls.protocol.agent_ports import ToolSpec
from weft_ls.protocol.errors import Refused

SPECS = [ToolSpec("whoami", "Name the caller.", {}), ToolSpec("refuse", "Say no.", {})]


async def bridge_of(card):
    async def call(name, arguments):
        if name == "refuse":
            raise Refused("That card is not yours.")
        return f"{card} {arguments['text']}"

    return await ToolBridge.open(SPECS, call)


async def test_each_command_calls_as_its_own_card_until_its_bridge_closes():
    bridges = {card: await bridge_of(card) for card in ("one", "two")}
    long = "é" * 200_000
    for card, bridge in bridges.items():
        program, *arguments = bridge.command
        server = StdioServerParameters(command=program, args=arguments)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            assert [tool.name for tool in (await session.list_tools()).tools] == ["whoami", "refuse"]
            answer = await session.call_tool("whoami", {"text": long})
            assert (answer.is_error, answer.content[0].text) == (False, f"{card} {long}")
            refusal = await session.call_tool("refuse")
            assert (refusal.is_error, refusal.content[0].text) == (True, "That card is not yours.")
        await bridge.close()
        assert not Path(arguments[-1]).exists()

    late = await asyncio.create_subprocess_exec(*bridge.command, stderr=asyncio.subprocess.PIPE, env={})
    assert b"Weft's tools are gone" in (await late.communicate())[1]
