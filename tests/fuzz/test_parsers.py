"""Each parser meets broken input, and either reads it or refuses it in the way that its callers expect.

`WEFT_FUZZ=5000` runs more cases for each. A failure names its case, which `WEFT_FUZZ_FROM` begins at.
"""

import asyncio
import contextlib
import itertools
import json
import os
import random
import re
import socket
import traceback
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from tests.e2e.test_auto_run import DIAMOND
from tests.e2e.test_rules import RULES
from tests.fuzz.mutations import mutated
from tests.support.project import CART_TEXT
from tests.unit.shell.test_effects import Disk
from weft_ls import symbols
from weft_ls.agents.acp import opencode_patches
from weft_ls.agents.claude import entries, frames, notebooks
from weft_ls.agents.codex import patches
from weft_ls.automation.webhooks import address, bodies
from weft_ls.board import github, instruction_files, names, resets, status_line, timetable
from weft_ls.cli import arguments
from weft_ls.cli.installing import instructions
from weft_ls.cli.installing.json_text import JsonText
from weft_ls.guards.commands import mentions_of
from weft_ls.lsp.wire import Wire
from weft_ls.memory import pad_edits, scopes
from weft_ls.plans.reading import read_plan
from weft_ls.plans.reviewing import read_verdict
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.protocol.intents import Inapplicable
from weft_ls.references import data_faults, failures
from weft_ls.relay.connect import frame
from weft_ls.relay.remote.target import Target
from weft_ls.shell import effects_of
from weft_ls.system.dotenv_files import read_dotenv
from weft_ls.system.settings import read_settings

FIRST = int(os.environ.get("WEFT_FUZZ_FROM", "0"))
CASES = range(FIRST, FIRST + int(os.environ.get("WEFT_FUZZ", "25")))
UNIT = Path(__file__).parent.parent / "unit"
NOW = datetime(2026, 3, 28, 12, tzinfo=UTC)
PARIS = ZoneInfo("Europe/Paris")
PARSERS = {}

COMMANDS = [
    line.partition(" =>")[0].replace("⏎", "\n")
    for line in (UNIT / "shell/cases.txt").read_text().splitlines()
    if " =>" in line
]
LANGUAGES = [
    "\n".join(case.split("\n", 1))
    for case in re.sub(" ?«.*»", "", (UNIT / "symbols/language_cases.txt").read_text()).split("=== ")[1:]
]
OUTPUTS = [file.read_text() for file in sorted((UNIT / "references/outputs").iterdir())]
PLAN = """\
---
title: "Tax"
parallel: 2
budget: $5.50
minutes: 90
steps: 20
tags: [a, b]
review:
  - Look
---
## One
- key: one
- mode: edits
- budget: 2
- rounds: 3
- worktree: yes

Do `it`.
"""
SETTINGS = """\
turns = 3
mode = "edits"
card_budget = 5.5
[prices."a:b"]
input = 0.3
output = 1
[agents.goose]
command = ["goose", "acp"]
[services.web]
command = "serve"
[mcp_servers.docs]
url = "http://127.0.0.1:1/mcp"
[github]
issues = "run"
"""
PAD = "# Notes\n\nText\n\n## Tax\n\n- one\n- two\n\n```\n# code\n```\n\nTitle\n=====\n\n### Deep\n| a |\n"
PATCH = "@@ -12,3 +12,4 @@\n     def total(self):\n-        subtotal = sum(self.items)\n"
PATCH += "+        x = 1\n+        y = 2\n         return subtotal\n\\ No newline at end of file\n"
JSON = '{\n  "hooks": {"Stop": [{"a": 1.5, "b": "x\\"y"}, null]},\n  "empty": [ ], "n": -12\n}\n'
FOUND = {
    "shell_commands": ["cp -t", "cp -t ''", f"patch -p{'9' * 5000} < fix.diff"],
    "cron": [f"30 2 {'9' * 5000} 2 *", "30 2 ² 2 *"],
    "codex_patches": [PATCH.replace("-12", f"-{'9' * 5000}")],
    "opencode_diffs": [PATCH.replace("-12", f"-{'9' * 5000}"), "@@ -12,3 +12,4 @@\n?"],
    "data_files": [f"a = {'9' * 5000}", "a = " + "[" * 3000, "[" * 3000],
    "reset_times": ["resets Dec 31, 9999 11pm (America/Adak)"],
    "notebook_edits": ['{"cells":' + "[" * 3000],
    "tool_output": [f"a.py:{'9' * 5000}: error: no"],
}
"""What longer runs have found. These come first, with numbers below zero."""


def parser(*samples, refuses=()):
    def register(check):
        PARSERS[check.__name__] = check, list(samples), refuses

    return register


def raw(text):
    """Bytes as a file may hold them, which need not be UTF-8."""
    return text.encode().replace("é".encode(), b"\xe9")


@parser(*COMMANDS)
def shell_commands(text, _):
    effects = effects_of(text, "/p", Disk())
    assert all(target.path.startswith("/") for target in effects.targets)
    mentions_of(effects, Disk())
    failures.runs_something(text)
    failures.folders_entered("/p", text)


@parser(DIAMOND, PLAN)
def plans(text, _):
    reading = read_plan(raw(text), "work.plan.md")
    assert all(fault.line >= 1 and fault.text for fault in reading.faults.all)
    reading.plan.model_dump_json()


@parser(
    CART_TEXT, "@a.b(1)\nasync def f(x: int = 1):\n    '''Doc.'''\n    return [\n1]\nclass A(B): y: int = 2\n"
)
def python(text, _):
    assert symbols.touched("a.py", text, text) == frozenset()
    symbols.touched("a.py", CART_TEXT, text)
    ours = CART_TEXT.replace("0.2", "0.77")
    merged = symbols.merge("a.py", CART_TEXT, ours, text)
    assert merged is None or "0.77" in merged


@parser(*LANGUAGES)
def other_languages(text, _):
    name, _, source = text.partition("\n")
    sound = next((each.partition("\n")[2] for each in LANGUAGES if each.startswith(f"{name}\n")), "")
    symbols.outline(name, source)
    symbols.touched(name, sound, source)
    assert symbols.merge(name, sound, sound, source) == source


@parser(SETTINGS, RULES, refuses=Misuse)
def settings(text, folder):
    (folder / ".weft.toml").write_bytes(raw(text))
    read_settings(folder)


@parser("# Keys\nexport A=1\nB='two\nlines' # why\nC=\"${A}\\n\"\nD=\n", refuses=Misuse)
def dotenv(text, folder):
    (folder / ".env").write_bytes(raw(text))
    assert all(read_dotenv(folder / ".env").values.values())


@parser("---\nname: Look\ndescription: >\n  Two 2\n  lines\n---\nDo it.\n", refuses=instruction_files.BadFile)
def skills(text, _):
    instruction_files.read_instructions(raw(text))


@parser("0 9 * * mon-fri", "*/15 2 1,L jan-dec 5#2", "30 2 29 2 *", "@daily", refuses=Misuse)
def cron(text, _):
    read = timetable.read_timetable(None, text, PARIS, NOW.timestamp())
    assert read.iso(next(read.after(NOW.timestamp()))) > "2026-03-28"


@parser("2026-12-31T09:30:00+01:00", "2026-03-29 02:30", "2027-W01-1T00:00Z", refuses=Misuse)
def times(text, _):
    read = timetable.read_timetable(text, None, PARIS, NOW.timestamp())
    read.iso(read.at)


@parser(
    "You've hit your limit · resets 3:30pm (Europe/Paris)",
    "resets Feb 28, 2027 at 11am (UTC)",
    "resets Dec 31, 9999 11pm (America/Adak)",
)
def reset_times(text, _):
    if reset := resets.read_reset(text, NOW):
        reset.astimezone(PARIS).timestamp()


@parser(
    "Done.\n\n```\nBOARD STATUS: column=review | stage=2 of 3 | remaining=tests\n```",
    '{"title": "Fix tax", "tags": ["bug", "cart"]}',
    "Fine.\n\n**VERDICT: needs_changes**",
)
def last_words(text, _):
    status_line.split_status(text)
    assert 0 <= status_line.showable_length(text) <= len(text)
    names.read_name(text)
    read_verdict(text)


@parser(*OUTPUTS)
def tool_output(text, _):
    failures.failures_in(text, failed=True)
    github.log_excerpt(text)


@parser(
    JSON, SETTINGS, "a: &x [1, 2026-01-01]\nb:\n  - *x\n  - |\n    text\n", '// Note\n{"a": /* b */ [1,]}'
)
def data_files(text, _):
    data_faults.json_fault("tsconfig.json", text)
    data_faults.toml_fault(text)
    data_faults.yaml_fault(text)


@parser(PATCH, refuses=Inapplicable)
def codex_patches(text, _):
    assert b"TAX_RATE" in patches.patched("a.py", text, CART_TEXT.encode())


@parser(PATCH, refuses=Inapplicable)
def opencode_diffs(text, _):
    assert b"TAX_RATE" in opencode_patches.patched("a.py", CART_TEXT.encode(), text)


@parser(
    '{"type":"user","uuid":"1","timestamp":"2026-01-01T00:00:00Z","message":{"content":"<command-name>/x<"}}',
    '{"type":"assistant","message":{"content":[{"type":"text","text":"Hi"},'
    '{"type":"tool_use","id":"a","name":"Edit","input":{"file_path":"/a","old_string":"1"}}]}}',
    '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":[{"text":"ok"}]}]}}',
)
def transcripts(text, _):
    if record := frames.parse(raw(text)):
        assert all(isinstance(entry.text, str) for entry in entries.entries_of(record))
        entries.message_id(record)
        entries.time_of(record)


@parser(
    '{"cells":[{"id":"a","cell_type":"code","source":["x"],"outputs":[1.5]}],"nbformat":4,"nbformat_minor":5}',
    refuses=Inapplicable,
)
def notebook_edits(text, _):
    assert b"y = 2" in notebooks.edit({"cell_id": "a", "new_source": "y = 2"}, raw(text))


@parser(JSON)
def json_as_text(text, _):
    try:
        before = json.loads(text)
    except (ValueError, RecursionError):
        return
    if isinstance(before, dict) and before:
        edited = JsonText(text)
        edited.append((), [1], "added")
        assert json.loads(edited.text)["added"] == [1]
        edited.remove(("added",))
        assert edited.text == text


@parser("# Rules\r\n\r\nBe kind.\r\n", "Text\n<!-- weft:end -->\nMore", refuses=ValueError)
def instruction_blocks(text, _):
    assert instructions.without_block(instructions.with_block(raw(text))) == raw(text)


@parser(PAD, refuses=Refused)
def scratchpads(text, _):
    assert "Added" in pad_edits.edited(text, text, pad_edits.Edit("Added", "Tax", append=True))
    with contextlib.suppress(pad_edits.Stale):
        assert "Mine" in pad_edits.edited(text, PAD, pad_edits.Edit(f"Mine\n{PAD}", merge=True))
    pad_edits.edited(PAD, PAD, pad_edits.Edit("Added", text[:40]))


@parser("src/**/*.{ts,tsx}", "app/[id]/[!a-z]?.py", refuses=Misuse)
def globs(text, _):
    scopes.check_glob(text)
    scopes.covers(text, "src/app/page.tsx")


@parser(JSON, "payload=%7B%22a%22%3A1%7D", "a=1&a=2&b=%C3%A9", refuses=ValueError)
def webhook_bodies(text, _):
    bodies.as_text(bodies.read_body(raw(text), "application/x-www-form-urlencoded"))


@parser("3,#4 12", "none", refuses=Misuse)
def prerequisites(text, _):
    assert all(card >= 0 for card in arguments.read_prerequisites(text.split(" ")))


@parser("$5.50", ".5", "none", refuses=Misuse)
def budgets(text, _):
    assert 0 <= arguments.read_budget(text) < 1_000_000


@parser("127.0.0.1:8080", "[::1]:80", "8080", refuses=Misuse)
def listening_addresses(text, _):
    assert 0 <= address.parse_address(text).port < 65536


@parser("me@box:~/shop", "[::1]:/srv/shop", "ssh://me@box:22/srv", refuses=Misuse)
def remote_targets(text, _):
    assert not Target.parse(text).machine.startswith("-")


@parser(
    "#12",
    "https://git.invalid/shop/cart/pull/12#top",
    "git@git.invalid:shop/cart.git",
    refuses=(Misuse, Refused),
)
def github_references(text, _):
    github.repository_in(text)
    github.read_reference(text, github.Place(host="git.invalid", owner="shop", name="cart"))


@parser(frame(b'{"jsonrpc":"2.0","id":1,"method":"weft/board","params":{"limit":[5]}}').decode() * 2)
def lsp_frames(text, _):
    async def read_all():
        reader = asyncio.StreamReader()
        reader.feed_data(raw(text))
        reader.feed_eof()
        near, far = socket.socketpair()
        with far:
            wire = Wire(reader, (await asyncio.open_unix_connection(sock=near))[1])
            while (message := await wire.read()) is not None:
                assert isinstance(message, dict)
            await wire.close(0)

    asyncio.run(read_all())


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("name", PARSERS)
def test_broken_input_is_read_or_refused(name, tmp_path, monkeypatch):
    monkeypatch.setenv("WEFT_HOME", str(tmp_path / "home"))
    check, samples, refusals = PARSERS[name]
    faults = {}
    drawn = ((case, mutated(random.Random(f"{name} {case}"), samples)) for case in CASES)
    for case, text in itertools.chain(enumerate(FOUND.get(name, ()), -100), drawn):
        try:
            check(text, tmp_path)
        except refusals as refusal:
            assert str(refusal)
        except Exception as error:  # noqa: BLE001 - each kind of fault is reported once
            place = traceback.extract_tb(error.__traceback__)[-1]
            kind = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
            shown = re.sub(r"(.{1,20}?)\1{9,}", r"\1…", repr(text))[:300]
            faults.setdefault(kind, f"case {case}: {kind}: {str(error)[:80]}\n    {shown}")
    if faults:
        pytest.fail("\n".join(faults.values()), pytrace=False)
