"""`weft init` and `deinit` on files as people keep them."""

import json
import os
import random

import pytest

from weft_ls.cli.installing import files
from weft_ls.cli.installing.hooks import installed_commands, parse_settings
from weft_ls.protocol.errors import Refused
from weft_ls.relay.hook import EVENTS

SETTINGS = ".claude/settings.json"
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "guard; weft-ls hook"}]}
THEIRS = {"model": "ö 🧵", "hooks": {"PreToolUse": [THEIR_HOOK], "Stop": []}, "cleanupPeriodDays": 1.50}
BOM = b"\xef\xbb\xbf"


class Folder:
    def __init__(self, path):
        self.path = path
        self.places = files.places("project", path)

    def write(self, name, content):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(content)

    def read(self, name):
        return (self.path / name).read_bytes()

    def snapshot(self):
        return {
            path: (path.lstat().st_mode, path.is_file() and path.read_bytes())
            for path in self.path.rglob("*")
        }

    def init(self, command="weft-ls hook"):
        return files.install(self.places, command)

    def deinit(self):
        return files.uninstall(self.places)

    def round_trip(self):
        """Returns the settings as they were while Weft was installed."""
        before = self.snapshot()
        self.init()
        settings = parse_settings(self.read(SETTINGS))
        assert installed_commands(settings) == dict.fromkeys(EVENTS, "weft-ls hook")
        assert set(self.init().values()) == {"unchanged"}
        self.init("'/a b/weft-ls' hook")
        assert self.read(SETTINGS).count(b"/a b/") == len(EVENTS)
        self.deinit()
        assert self.snapshot() == before
        assert self.deinit() == {}
        return json.loads(settings.text.removeprefix("\ufeff"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("WEFT_HOME", str(tmp_path / "state"))
    (tmp_path / "project").mkdir()
    return Folder(tmp_path / "project")


def test_files_and_folders_that_init_made_go_again(folder):
    assert list(folder.round_trip()) == ["hooks"]


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b" \r\n",
        BOM,
        b"{}",
        b"{ }\n",
        BOM + b"{\r\n}\r\n",
        b'{"hooks":{}}',
        b'{"hooks": {"Stop": [\n]}}',
        b'{"hooks": 1, "hooks": {\n}, "a": "\\u00e9 }", "b": 1e2}',
        b'{"hooks": {"Stop": [{"hooks": []}, 7]}}',
    ],
)
def test_odd_settings_come_back_byte_for_byte(folder, content):
    folder.write(SETTINGS, content)
    folder.round_trip()


@pytest.mark.parametrize("seed", range(20))
def test_settings_in_any_layout_keep_all_that_is_theirs(folder, seed):
    chance = random.Random(seed)
    text = json.dumps(
        THEIRS,
        indent=chance.choice([None, 0, 2, 4, "\t"]),
        separators=chance.choice([(",", ":"), (", ", ": "), (" ,", " : ")]),
        ensure_ascii=chance.random() < 0.5,
    )
    text = (text + chance.choice(["", "\n", "\n\n"])).replace("\n", chance.choice(["\n", "\r\n"]))
    folder.write(SETTINGS, chance.choice([b"", BOM]) + text.encode())
    installed = folder.round_trip()
    assert installed["hooks"]["PreToolUse"][0] == THEIR_HOOK
    assert {**installed, "hooks": THEIRS["hooks"]} == THEIRS


def test_what_is_added_follows_the_files_layout(folder):
    def saved(settings):
        return json.dumps(settings, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode()

    folder.write(SETTINGS, saved(THEIRS))
    folder.init()
    assert folder.read(SETTINGS) == saved(json.loads(folder.read(SETTINGS)))


@pytest.mark.parametrize(
    "content",
    [
        b"",
        BOM,
        b"\n",
        b"# A",
        b"# A\n",
        b"# A\n\n\n",
        b"A\r",
        BOM + b"A\r\nB",
        b"A\r\nB\nC\r\n",
        b"caf\xe9\n",
    ],
)
def test_instructions_come_back_byte_for_byte(folder, content):
    folder.write("AGENTS.md", content)
    folder.round_trip()
    folder.init()
    assert folder.read("AGENTS.md").startswith(content)
    assert folder.read("AGENTS.md").count(b"weft claim") == 1
    assert not (folder.path / "CLAUDE.md").exists()


def test_links_and_modes_stay(folder):
    folder.write("AGENTS.md", b"# Ours\n")
    (folder.path / "CLAUDE.md").symlink_to("AGENTS.md")
    os.link(folder.path / "AGENTS.md", folder.path / "GEMINI.md")
    folder.write("dotfiles/claude.json", b'{"env": {}}\n')
    (folder.path / "dotfiles/claude.json").chmod(0o600)
    (folder.path / ".claude").mkdir()
    (folder.path / SETTINGS).symlink_to("../dotfiles/claude.json")
    folder.round_trip()
    folder.init()
    assert (folder.path / "CLAUDE.md").is_symlink()
    assert folder.read("CLAUDE.md") == folder.read("GEMINI.md")
    assert folder.read("CLAUDE.md").count(b"weft:begin") == 1


def test_a_file_that_imports_the_other_gets_no_second_block(folder):
    folder.write("AGENTS.md", b"# Ours\n")
    folder.write("CLAUDE.md", b"@AGENTS.md\r\n")
    assert [file.name for file in folder.init()] == ["settings.json", "AGENTS.md"]


def test_what_the_owner_changes_meanwhile_stays_even_for_someone_who_never_ran_init(folder, monkeypatch):
    folder.init()
    settings = json.loads(folder.read(SETTINGS))
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "say done"})
    folder.write(SETTINGS, json.dumps({**settings, "model": "opus"}).encode())
    folder.write("CLAUDE.md", b"# Before\n\n" + folder.read("CLAUDE.md") + b"\n# After\n")
    monkeypatch.setenv("WEFT_HOME", str(folder.path.with_name("another state")))
    folder.deinit()
    kept = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}, "model": "opus"}
    assert folder.read(SETTINGS) == json.dumps(kept).encode()
    assert folder.read("CLAUDE.md") == b"# Before\n\n# After\n"
    assert not (folder.path / "AGENTS.md").exists()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (SETTINGS, b'{\n"a": 1,\n}', "not JSON.*line"),
        (SETTINGS, b"{} // mine", "not JSON"),
        (SETTINGS, b"[]", "must be JSON objects"),
        (SETTINGS, b'{"hooks": {"Stop": {}}}', "hooks.Stop"),
        (SETTINGS, "{}".encode("utf-16"), "UTF-8"),
        ("CLAUDE.md", "# A".encode("utf-16"), "UTF-8"),
        ("CLAUDE.md", b"<!-- weft:begin -->\nmine\n", "weft:end"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_and_nothing_changes(folder, name, content, cause):
    folder.write(name, content)
    before = folder.snapshot()
    with pytest.raises(Refused, match=f"{name}.*{cause}"):
        folder.init()
    assert folder.snapshot() == before
