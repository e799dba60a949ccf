"""What the ACP adapter works out by itself: patches, merges, rules and reasons for failure."""

from datetime import datetime
from pathlib import Path

import pytest

from weft_ls.agents.acp import failures, opencode_config, rewrites
from weft_ls.agents.acp.opencode_patches import patched
from weft_ls.agents.troubles import Troubles
from weft_ls.protocol.agent_ports import Launch, Tuning
from weft_ls.protocol.intents import Inapplicable

HEAD = "Index: a\n====\n--- a\n+++ a\n"
TROUBLES = Troubles("Agent", "agent")


@pytest.mark.parametrize(
    ("before", "hunks", "after"),
    [
        (None, "@@ -0,0 +1,2 @@\n+a\n+b\n\\ No newline at end of file\n", b"a\nb"),
        (b"a\nb", "@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end of file\n+c\n", b"a\nc\n"),
        (
            b"x:\r\n\ta\r\n\r\n\t\tb\r\n",
            "@@ -2,3 +2,4 @@\n a\n \n-\tb\n+\tc\n+\n",
            b"x:\r\n\ta\r\n\r\n\t\tc\r\n\r\n",
        ),
        (
            b"\xef\xbb\xbfa\n\x0cb\nc\n",
            "@@ -1,1 +1,1 @@\n-a\n+A\n@@ -3,1 +3,0 @@\n-c\n",
            b"\xef\xbb\xbfA\n\x0cb\n",
        ),
        (b"-- a\n", "@@ -1,1 +1,1 @@\n--- a\n+++ b\n", b"++ b\n"),
    ],
)
def test_a_patch_of_opencode_gives_the_bytes_that_it_will_write(before, hunks, after):
    assert patched("a", before, HEAD + hunks) == after


@pytest.mark.parametrize(
    ("file", "words"), [(b"new\na\n", "changed after"), (b"", "changed after"), (b"\xe9", "not UTF-8")]
)
def test_a_patch_that_does_not_fit_is_turned_back(file, words):
    with pytest.raises(Inapplicable, match=words):
        patched("a", file, HEAD + "@@ -1,1 +1,1 @@\n-a\n+b\n")


def test_an_edit_is_merged_with_what_came_meanwhile_unless_they_collide():
    rewrite = rewrites.merging("a", "a\nb\nc\n", "A\nb\nc\n").rewrite
    assert rewrite(b"a\r\nb\r\nC\r\n") == b"A\r\nb\r\nC\r\n"
    for now in (b"mine\nb\nc\n", None):
        with pytest.raises(Inapplicable, match="Read the file again"):
            rewrite(now)


def test_an_unknown_agents_diff_holds_only_for_the_file_as_it_was_asked_about(tmp_path):
    (tmp_path / "a").write_text("one\ntwo\n")
    change = rewrites.from_diff({"path": "a", "oldText": "two", "newText": "2"}, str(tmp_path))
    assert (change.path, change.rewrite(b"one\ntwo\n")) == (str(tmp_path / "a"), b"one\n2\n")
    with pytest.raises(Inapplicable):
        change.rewrite(b"one\ntwo\nthree\n")


def test_opencodes_rules_keep_their_order_and_their_denials():
    resolved = {
        "permission": {"bash": {"git *": "deny", "git log*": "allow"}, "webfetch": "ask", "task": "deny"},
        "agent": {"docs": {"permission": {"edit": {"*": "deny", "*.md": "allow"}}}},
        "command": {"fork": {"subtask": True}, "plain": {}},
    }
    own = {"theme": "dark", "instructions": ["mine.md"]}
    config = opencode_config.gated(
        own, resolved, Launch("/", {}, "", Tuning("yolo"), subagent_model="a/b"), Path("/w")
    )
    docs, explore = config["agent"]["docs"]["permission"], config["agent"]["explore"]
    assert list(docs["bas?"].items()) == [("*", "ask"), ("git *", "deny"), ("git log*", "ask")]
    assert (docs["edi?"], docs["tas?"]) == ({"*": "deny", "*.md": "ask"}, {"*": "deny"})
    assert (explore["model"], explore["permission"]["webfetc?"]) == ("a/b", {"*": "deny"})
    assert (config["theme"], config["instructions"]) == ("dark", ["mine.md", "/w"])
    assert opencode_config.subtask_commands(resolved) == {"review", "fork"}


@pytest.mark.parametrize(
    ("code", "text", "kind", "seconds"),
    [
        (-32000, "Authentication required", "logged-out", None),
        (401, "Your quota needs a key", "logged-out", None),
        (429, "You have exhausted your capacity. Your quota will reset after 1h2m3s.", "rate-limit", 3723),
        (
            -32603,
            "Rate limit exceeded for this API key. Try again in 2 hours and 5 minutes",
            "rate-limit",
            7500,
        ),
        (None, "Too Many Requests", "rate-limit", None),
        (None, "Your credit balance is too low", "billing", None),
        (500, "The server had an error. Try again in 5s", "api", None),
    ],
)
def test_a_failure_is_known_by_its_code_or_else_its_words(code, text, kind, seconds):
    earliest = datetime.now().astimezone().replace(microsecond=0)
    problem = failures.of_turn(TROUBLES, code, text)
    assert (problem.kind, problem.text, problem.resets_at is None) == (kind, text, seconds is None)
    if seconds:
        reported_at = datetime.fromisoformat(problem.resets_at).timestamp() - seconds
        assert earliest.timestamp() <= reported_at <= datetime.now().timestamp()
