"""A unified diff for people and agents to read. It is not a patch: bytes that are not UTF-8 are escaped."""

from collections.abc import Iterator

from weft_ls.authorship.differ import Difference, diff_lines
from weft_ls.authorship.model import is_single_unit
from weft_ls.authorship.resplitting import window

_CONTEXT_LINES = 3


def unified_diff(path: str, before: bytes | None, after: bytes | None) -> str:
    """The change from `before` to `after`, where None is no file. Empty when they are equal."""
    if before == after:
        return ""
    # A file name that is not UTF-8 arrives with lone surrogates, which JSON encoders refuse.
    name = path.encode(errors="backslashreplace").decode()
    if is_single_unit(before) or is_single_unit(after):
        kind = "Binary" if any(b"\0" in (content or b"") for content in (before, after)) else "Large"
        outcome = "added" if before is None else "deleted" if after is None else "changed"
        return f"{kind} file {name} {outcome}\n"
    _, lines_above, old, new = window(before or b"", after or b"", _CONTEXT_LINES)
    output = [
        "--- /dev/null\n" if before is None else f"--- a/{name}\n",
        "+++ /dev/null\n" if after is None else f"+++ b/{name}\n",
    ]
    for section in _sections(diff_lines(old, new)):
        output += _rendered(section, old, new, lines_above)
    return "".join(output)


def _sections(differences: list[Difference]) -> list[list[Difference]]:
    sections: list[list[Difference]] = []
    for difference in differences:
        if not sections or difference.old_start - sections[-1][-1].old_end > 2 * _CONTEXT_LINES:
            sections.append([])
        sections[-1].append(difference)
    return sections


def _rendered(section: list[Difference], old: list[bytes], new: list[bytes], origin: int) -> Iterator[str]:
    first, last = section[0], section[-1]
    above = min(_CONTEXT_LINES, first.old_start)
    below = min(_CONTEXT_LINES, len(old) - last.old_end)
    old_range = _range(origin + first.old_start - above, origin + last.old_end + below)
    new_range = _range(origin + first.new_start - above, origin + last.new_end + below)
    yield f"@@ -{old_range} +{new_range} @@\n"
    shown = first.old_start - above
    for difference in section:
        yield from _marked(" ", old[shown : difference.old_start])
        yield from _marked("-", old[difference.old_start : difference.old_end])
        yield from _marked("+", new[difference.new_start : difference.new_end])
        shown = difference.old_end
    yield from _marked(" ", old[shown : shown + below])


def _range(start: int, end: int) -> str:
    if end - start == 1:
        return str(end)
    return f"{start + 1 if end > start else start},{end - start}"


def _marked(mark: str, lines: list[bytes]) -> Iterator[str]:
    for line in lines:
        text = mark + line.decode(errors="backslashreplace")
        if text.endswith("\n"):
            yield text
        elif text.endswith("\r"):
            yield text + "\n"
        else:
            yield text + "\n\\ No newline at end of file\n"
