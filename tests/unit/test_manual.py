"""The manual and Weft's own messages name only what exists, and the manual names every setting."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

from weft_ls.cli.app import build_app
from weft_ls.system.settings import Settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
COMMAND_LINE = re.compile(r"(?:`|^(?:\$ )?)weft ([a-z][^`\n]*)", re.MULTILINE)
QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|\{[^}]*\}| (?:#|--|\||&&|<) .*""")


def fault_in(app, line):
    words = QUOTED_OR_COMMENT.sub(" TEXT ", line).split()
    command = app
    while words and words[0] in set(command) and not words[0].startswith("-"):
        command = command[words.pop(0)]
    if command.default_command is None or command is app:
        is_named = command is app or (words and re.fullmatch("[a-z-]+", words[0]) and words[0] != "--help")
        return f"no command {words[0]}" if is_named else None
    options = [re.match("--[a-z-]+", word)[0] for word in words if re.match("--[a-z]", word)]
    known = (
        [name for each in command.assemble_argument_collection() for name in each.names] if options else []
    )
    return next((f"no option {option}" for option in options if option not in (*known, "--help")), None)


def test_each_command_line_that_is_advised_exists():
    app = build_app()
    assert fault_in(app, "agents") and fault_in(app, "plan walk") and fault_in(app, "pad show a --nope")
    sources = [*PAGES, *ROOT.glob("weft_ls/**/*.py")]
    lines = {line: file.name for file in sources for line in COMMAND_LINE.findall(file.read_text())}
    assert len(lines) > 300
    assert [(lines[line], line, fault) for line in lines if (fault := fault_in(app, line))] == []


def test_each_link_leads_somewhere():
    anchors, links = {}, []
    for page in PAGES:
        text = page.read_text()
        tokens = MarkdownIt().disable("inline").parse(text)
        titles = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
        anchors[page] = {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}
        anchors[page] |= set(re.findall('<a id="(.*?)"', text))
        links += [(page, *link) for link in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text)]
    assert len(links) > 300
    for page, name, anchor in links:
        target = (page.parent / name).resolve() if name else page.resolve()
        assert target.exists() and (not anchor or anchor in anchors[target]), (page.name, name, anchor)


def test_each_setting_is_listed():
    table = (ROOT / "docs" / "settings.md").read_text().partition("\n## ")[0]
    first_cells = "".join(re.findall(r"^\| (`.*?) \|", table, re.MULTILINE))
    assert set(re.findall(r"`\[?(\w+)", first_cells)) == set(Settings.model_fields)
