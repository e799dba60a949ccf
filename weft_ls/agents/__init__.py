"""One adapter for each kind of agent, behind the ports of `weft_ls.protocol.agent_ports`."""
