"""The sections of a Markdown text. A heading in a code block, a quote or a list begins none."""

import functools
import re
from dataclasses import dataclass, replace

from weft_ls.memory.texts import folded
from weft_ls.protocol.errors import Refused

_FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n)(?:.+\n)*?---$", re.MULTILINE)
_NAME = re.compile(r"(?:(#{1,6})\s+)?(.*)", re.DOTALL)
_MOST_NAMED = 30


@dataclass(frozen=True)
class Section:
    """Lines count from 0, and a range ends before its last number."""

    level: int
    titles: tuple[str, ...]
    """Those of the sections around it, then its own."""
    start: int
    body: int
    own_end: int
    """Where the next heading of any level is."""
    end: int
    """Where its subsections end too."""

    @property
    def title(self) -> str:
        return self.titles[-1]

    def is_named(self, name: str) -> bool:
        """By `Title`, `## Title` or `Outer > Title`."""
        level, title = parse_name(name)
        paths = (" > ".join(self.titles[first:]) for first in range(len(self.titles)))
        return level in (None, self.level) and _key(title) in map(_key, paths)


def parse_name(name: str) -> tuple[int | None, str]:
    marks, title = _NAME.findall(name.strip())[0]
    return len(marks) or None, " ".join(title.split())


@functools.lru_cache(maxsize=8)
def sections_of(text: str) -> tuple[Section, ...]:
    if front := _FRONT_MATTER.match(text):
        # Its closing line would make a heading of its keys.
        text = "\n" * front[0].count("\n") + text[front.end() :]
    # Imported here, since most hosts never open a scratchpad.
    from markdown_it import MarkdownIt

    tokens, last = MarkdownIt("commonmark").disable("inline").parse(text), text.count("\n") + 1
    found: list[Section] = []
    around: list[int] = []
    for place, token in enumerate(tokens):
        if token.type != "heading_open" or token.level or not token.map:
            continue
        level, (start, body) = int(token.tag[1]), token.map
        if found:
            found[-1] = replace(found[-1], own_end=start)
        while around and found[around[-1]].level >= level:
            closed = around.pop()
            found[closed] = replace(found[closed], end=start)
        titles = (*(found[around[-1]].titles if around else ()), " ".join(tokens[place + 1].content.split()))
        around.append(len(found))
        found.append(Section(level, titles, start, body, last, last))
    return tuple(found)


def find(sections: tuple[Section, ...], name: str) -> Section | None:
    named = [section for section in sections if section.is_named(name)]
    if len(named) > 1:
        places = ", ".join(f"“{' > '.join(each.titles)}” on line {each.start + 1}" for each in named[:5])
        raise Refused(
            f"{len(named)} sections are called “{name}”: {places}. "
            "Name one as `Outer > Inner` or `## Title`, or use the whole scratchpad."
        )
    return next(iter(named), None)


def section_text(text: str, name: str) -> str | None:
    """With its heading and its subsections."""
    section = find(sections_of(text), name)
    return "\n".join(text.split("\n")[section.start : section.end]).rstrip() + "\n" if section else None


def no_such_section(text: str, name: str) -> Refused:
    titles = [f"“{section.title[:80]}”" for section in sections_of(text)]
    more = "…" if len(titles) > _MOST_NAMED else "."
    has = f"It has {', '.join(titles[:_MOST_NAMED])}{more}" if titles else "It has no headings."
    return Refused(f"The scratchpad has no section “{name}”. {has}")


def _key(title: str) -> str:
    return folded(" ".join(title.split()))
