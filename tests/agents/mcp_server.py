"""A stdio MCP server whose one tool puts its arguments to the user as an elicitation."""

import json
import sys


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def main():
    call = None
    for message in map(json.loads, sys.stdin):
        match message.get("method"):
            case "initialize":
                version = message["params"]["protocolVersion"]
                about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "asker", "version": "1"}}
                send(id=message["id"], result={"protocolVersion": version, **about})
            case "tools/list":
                send(id=message["id"], result={"tools": [{"name": "ask", "inputSchema": {"type": "object"}}]})
            case "tools/call":
                call = message["id"]
                send(id=f"for {call}", method="elicitation/create", params=message["params"]["arguments"])
            case None:
                send(
                    id=call, result={"content": [{"type": "text", "text": json.dumps(message.get("result"))}]}
                )
            case _ if "id" in message:
                send(id=message["id"], error={"code": -32601, "message": "No such method."})


if __name__ == "__main__":
    main()
