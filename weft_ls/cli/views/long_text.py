"""Diffs in colour, and text that is cut to a few lines."""

from rich.text import Text

from weft_ls.cli.output import styled

_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}


def diff_text(diff: str, headed: bool = True) -> Text:
    lines = diff.rstrip("\n").split("\n")
    if headed and lines[0].startswith("--- ") and len(lines) > 2:
        lines = lines[2:]
    return Text("\n").join(
        styled((line.removesuffix("\r"), _DIFF_STYLES.get(line[:1], ""))) for line in lines
    )


def clipped(text: Text, most_lines: int | None, advice: str) -> Text:
    lines = list(text.split(allow_blank=True))
    if most_lines is None or len(lines) <= most_lines + 1:
        return text
    note = styled((f"… {len(lines) - most_lines} more lines; {advice}", "dim italic"))
    return Text("\n").join([*lines[:most_lines], note])
