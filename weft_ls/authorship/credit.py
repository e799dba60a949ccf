"""Who is credited with a line that HEAD lacks, and with the removal of a line that HEAD has."""

from collections.abc import Container

from weft_ls.authorship.weave import Edit, Line, Stamp, Weave

_MOST_SPACING_LINES = 8


class Credit:
    """Sees through formatting to the writer. `settled` holds the numbers of the lines that are in HEAD."""

    def __init__(self, settled: Container[int]) -> None:
        self._settled = settled
        self._by_edit: dict[Edit, tuple[Stamp, bool]] = {}

    def for_line(self, line: Line) -> Stamp:
        return self._origin(line)[0]

    def for_additions(self, weave: Weave, added: list[int]) -> dict[int, Stamp]:
        """By position. Blank lines put into the middle of a hunk are formatting of that hunk."""
        owners = {position: self.for_line(weave.lines[position]) for position in added}
        for position in added:
            line = weave.lines[position]
            if not line.writer.only_spacing:
                continue
            above = owners.get(weave.present.rfind(1, 0, position))
            if above is None or above.serial >= owners[position].serial:
                continue
            below = owners.get(_next_from_another_edit(weave, position))
            if below and below.author == above.author and below.serial < owners[position].serial:
                owners[position] = above
        return owners

    def for_replacements(
        self, weave: Weave, additions: dict[int, Stamp], in_head: Container[int]
    ) -> dict[Edit, Stamp]:
        """For each edit, who owns the lines that now stand where it wrote, or removed the last of them.

        A removal goes with its replacement: apart, committing either would leave the line missing or doubled.
        """
        owners = {weave.lines[position].born: owner for position, owner in additions.items()}
        removed = (weave.lines[position] for position in weave.removed_positions if position not in in_head)
        successors = {line.born: line.remover for line in removed if line.remover}
        for edit in sorted(successors, key=lambda each: -each.stamp.serial):
            if edit not in owners:
                owners[edit] = owners.get(successors[edit], successors[edit].stamp)
        return owners

    def _origin(self, line: Line) -> tuple[Stamp, bool]:
        """The line's owner, and whether they did more than format."""
        if not line.sources:
            return line.writer.stamp, True
        if line.born not in self._by_edit:
            origins = [self._origin(source) for source in line.sources if source.number not in self._settled]
            self._by_edit[line.born] = max(
                origins, key=lambda origin: (origin[1], origin[0].serial), default=(line.writer.stamp, False)
            )
        return self._by_edit[line.born]


def _next_from_another_edit(weave: Weave, position: int) -> int:
    edit = weave.lines[position].writer
    for _ in range(_MOST_SPACING_LINES):
        position = weave.present.find(1, position + 1)
        if position < 0 or weave.lines[position].writer is not edit:
            return position
    return -1
