import json

import pytest

from weft_ls.agents.claude.surroundings import surroundings
from weft_ls.protocol.agent_ports import Launch, Tuning


@pytest.mark.parametrize(
    ("path", "text", "matters"),
    [
        ("CLAUDE.md", "For every project.", True),
        ("project/docs/style.md", "Imported.", True),
        ("project/.claude/skills/deploy/SKILL.md", "A skill.", True),
        ("project/.mcp.json", "{}", True),
        ("project/.git/HEAD", "ref: refs/heads/other", True),
        ("home/.claude/commands/git/sync.md", "A command.", True),
        ("home/.claude.json", json.dumps({"projects": {"/a": {"mcpServers": {"db": {}}}}}), True),
        ("home/.claude.json", json.dumps({"numStartups": 2, "projects": {"/a": {"mcpServers": {}}}}), False),
        ("home/.claude.json", "[half written", False),
        ("project/shop/cart.py", "x = 1", False),
    ],
)
def test_only_what_the_agent_reads_as_it_starts_changes_its_surroundings(tmp_path, path, text, matters):
    (tmp_path / "project/.git").mkdir(parents=True)
    (tmp_path / "project/CLAUDE.md").write_text("Follow @docs/style.md, and @CLAUDE.md.")
    environment = {"HOME": str(tmp_path / "home")}
    launch = Launch(str(tmp_path / "project"), environment, "", Tuning("edits", None, None), None, {})
    before = surroundings(launch)
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text(text)
    assert (surroundings(launch) != before) == matters
