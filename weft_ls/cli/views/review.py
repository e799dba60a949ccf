"""A card's hunks, the pile, and what a commit did."""

from weft_ls.board.prose import one_line
from weft_ls.cli.output import say
from weft_ls.cli.views.card import COMMAND_STYLE, counts, tally
from weft_ls.cli.views.long_text import diff_text
from weft_ls.protocol.review import Committed, Diff, FileDiff, Hunk, Pile


def print_review(diff: Diff) -> None:
    for file in diff.files:
        print_file(file)
        for hunk in file.hunks:
            print_hunk(file, hunk)
        say()
    for comment in diff.comments:
        say((f"Comment {comment.id} ", "bold"), (f"{comment.path}:{comment.line}  ", "dim"), comment.text)
    print_notes([tangle.text for tangle in diff.tangles])


def print_file(file: FileDiff) -> None:
    labels = [file.status if file.status != "changed" else "", "not in git" if file.ignored else ""]
    say(
        (file.path, "bold"),
        "  ",
        counts(file.added, file.removed),
        *((f"  {each}", "dim") for each in labels if each),
    )


def print_hunk(file: FileDiff, hunk: Hunk) -> None:
    details = [
        not file.opaque and f"line {hunk.line}",
        hunk.turn and f"turn {hunk.turn}",
        hunk.inferred and "inferred",
        hunk.kept and "kept",
    ]
    place = f"{', '.join(hunk.symbols)}  " if hunk.symbols else ""
    say(
        (hunk.id, COMMAND_STYLE),
        f"  {place}",
        (" · ".join(str(each) for each in details if each), "dim"),
        indent=2,
    )
    if not hunk.kept:
        say(diff_text(hunk.diff, headed=False), indent=4, wrap=False)


def print_pile(pile: Pile) -> None:
    if not pile.shares:
        say("Nothing is uncommitted.")
        return
    names = [one_line(share.holder.label if share.holder else share.author) for share in pile.shares]
    widest = max(len("Uncommitted"), *map(len, names))
    say((f"{'Uncommitted':{widest + 2}}  ", "bold"), tally(pile.total))
    for name, share in zip(names, pile.shares, strict=True):
        say(f"{name:{widest}}  ", tally(share.changes), indent=2)
    if len(pile.order) > 1:
        say(("\nA safe order: ", "dim"), ", ".join(f"#{card}" for card in pile.order))


def print_committed(committed: Committed) -> None:
    for commit in committed.commits:
        say("Committed ", (commit.id[:8], "bold"))
        for path in commit.paths:
            say(path, indent=2)
    print_notes(committed.notes)


def print_notes(notes: list[str]) -> None:
    for note in notes:
        say((note, "yellow"))
