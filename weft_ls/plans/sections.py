"""The Markdown of a plan: its headings, and the settings and text under each."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from weft_ls.plans.faults import Faults, quoted
from weft_ls.plans.fields import TASK_NAMES, Entry, plain_name, seems_a_setting

if TYPE_CHECKING:
    from markdown_it.token import Token

_SETTING = re.compile(r"(?P<bullet>[-*+]\s+)?[*`]{0,2}(?P<name>[A-Za-z][\w -]{0,24})[*`]{0,2}:(?P<value>.*)")
_ITEM = re.compile(r"[-*+]\s+(?!\[[ xX]\])(.*)")
_WRAPPED = re.compile(r"(`+)([^`]+)\1|\"([^\"]*)\"|'([^']*)'")


class Line(NamedTuple):
    number: int
    text: str
    is_code: bool


@dataclass
class Section:
    level: int
    """2 for a task, 1 for the title or a part, and 0 above the first heading."""
    title: str
    line: int
    body: list[Line] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.body).strip("\n")

    @property
    def prose(self) -> list[Line]:
        return [line._replace(text=line.text.strip()) for line in self.body if not line.is_code]


def read_sections(lines: list[str], skip: int, faults: Faults) -> list[Section]:
    """The first `skip` lines are the front matter. Comments are left out."""
    source = "\n".join(["" if index < skip else line for index, line in enumerate(lines)]) + "\n"
    # Imported here, since most hosts never read a plan.
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").disable(["inline", "reference"]).parse(source)
    headings: dict[int, Section] = {}
    code: set[int] = set()
    hidden: set[int] = set()
    for position, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type in ("fence", "code_block"):
            code.update(range(start, end))
            _check_code(token, start, end, faults)
        elif token.type == "html_block" and token.content.lstrip().startswith("<!--"):
            if "-->" not in token.content:
                hidden.update(range(start, end))
                faults.error(start + 1, "This comment is never closed, so it hides the rest. Add `-->`.")
            elif token.content.rstrip().endswith("-->"):
                hidden.update(range(start, end))
        elif token.type == "heading_open" and token.level == 0 and token.tag in ("h1", "h2"):
            title = " ".join(tokens[position + 1].content.split())
            if token.markup == "-":
                faults.error(end, _underlined(title))
            else:
                headings[start] = Section(int(token.tag[1]), title, start + 1)
                hidden.update(range(start, end))
    sections = [Section(0, "", skip + 1)]
    for index, text in enumerate(lines[skip:], skip):
        if index in headings:
            sections.append(headings[index])
        elif index not in hidden:
            sections[-1].body.append(Line(index + 1, text.rstrip(), index in code))
            if index not in code:
                _check_prose(index + 1, text, faults)
    return sections


def take_settings(section: Section, faults: Faults) -> list[Entry]:
    """Removes from the body the lines of `name: value` that it begins with."""
    entries: list[Entry] = []
    taken, depth, follows = 0, 0, False
    for number, raw, _ in section.body:
        text, indent = raw.strip(), len(raw.expandtabs(4)) - len(raw.expandtabs(4).lstrip())
        is_under = bool(entries) and indent > depth
        item = _ITEM.fullmatch(text) if is_under else None
        if not text:
            pass
        elif entry := None if faults.full else _entry(text, number, known_only=is_under):
            entries.append(entry)
            depth = indent
        elif item:
            entries[-1].values.append(item[1])
        elif is_under and follows and entries[-1].values and not text.startswith(("- [", "```")):
            entries[-1].values[-1] = f"{entries[-1].values[-1].removesuffix(chr(92)).rstrip()} {text}"
        else:
            break
        taken, follows = taken + 1, bool(text)
    del section.body[:taken]
    return [
        entry._replace(values=[text for value in entry.values if (text := unwrapped(value))])
        for entry in entries
    ]


def warn_of_stray_settings(section: Section, faults: Faults) -> None:
    """In its prose, or in a block of YAML that it begins with."""
    is_leading = section.text.startswith(("```yaml", "```yml"))
    for number, text, is_code in section.body:
        is_leading = is_leading and is_code
        found = _SETTING.fullmatch(text.strip()) if is_leading or not is_code else None
        if found and (found["name"] in TASK_NAMES or found["name"] == "After"):
            place = (
                "right under its task's heading" if section.level == 2 else "in the front matter or a task"
            )
            faults.warn(number, f"This is read as text. To set `{found['name']}`, put it {place}.")


def unwrapped(value: str) -> str:
    """Without the backticks or quotes around it."""
    found = _WRAPPED.fullmatch(value.strip()) if not value.strip().startswith("`" * 9) else None
    return (found[2] or found[3] or found[4] or "").strip() if found else value.strip()


def _entry(text: str, number: int, *, known_only: bool) -> Entry | None:
    if (found := _SETTING.fullmatch(text)) is None:
        return None
    name, value = found["name"].strip(), found["value"]
    if re.match(r"\*\*(\s|$)", value):
        value = value[2:]
    if plain_name(name) not in TASK_NAMES:
        is_typed_as_one = name.islower() and " " not in name
        if known_only or value[:1].strip() or not (is_typed_as_one or seems_a_setting(name)):
            return None
    return Entry(name, [value.strip()] if value.strip() else [], number)


def _underlined(title: str) -> str:
    if _SETTING.fullmatch(title):
        return "This `---` makes a heading of the line above it. Front matter must begin the file."
    return f"This `---` makes a heading of {quoted(title)}. Write a task as `## Title`, or add a blank line."


def _check_code(token: "Token", start: int, end: int, faults: Faults) -> None:
    if token.type == "fence" and token.level == 0 and token.content.count("\n") == end - start - 1:
        faults.error(start + 1, f"This code block is never closed, so it hides the rest. Add {token.markup}.")
    elif token.type == "code_block" and token.content.lstrip().startswith("## "):
        faults.warn(start + 1, "This heading is indented, so it is code and no task.")


def _check_prose(number: int, text: str, faults: Faults) -> None:
    if text.startswith(("<<<<<<< ", ">>>>>>> ")):
        faults.error(number, "This is a merge conflict's marker. Resolve the conflict.")
    elif "\x1b" in text:
        faults.error(
            number, "This line holds a terminal's colour codes. Remove them, or put it in a code block."
        )
    elif re.match(r"\s*##[ \t]", text):
        faults.error(number, "This heading is inside a list or HTML. Unindent it, after a blank line.")
    elif re.match(r"##[^#]", text):
        faults.error(number, "A task's heading needs a plain space after `##`.")
