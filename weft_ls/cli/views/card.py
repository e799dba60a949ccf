"""One card: its heading, where it stands, and its settings."""

from collections.abc import Iterable
from datetime import datetime

from rich.text import Text

from weft_ls.board.copilot import standing as copilot_standing
from weft_ls.board.money import amount
from weft_ls.board.plan_standing import plan_standing
from weft_ls.board.prose import counted, one_line
from weft_ls.cli.output import print_json, say, say_each, styled
from weft_ls.protocol.cards import COLUMN_TITLES, Card, Column, Holder, Tally, Worktree

COLUMN_COLOURS: dict[Column, str] = {
    "backlog": "default",
    "running": "cyan",
    "needs-you": "yellow",
    "review": "magenta",
    "done": "green",
}
COMMAND_STYLE = "bold cyan"
ENFORCEMENTS = {"held": "edits are held", "detected": "edits are only detected"}

_PROBLEMS = {"budget": "Paused: budget spent", "logged-out": "Logged out"}
_WAITING_FOR = {
    "claim": "a claim",
    "unsaved": "unsaved text",
    "slot": "a free slot",
    "prerequisite": "another card",
    "limit": "a limit to lift",
    "paused": "the pause to end",
    "worktree": "its worktree",
}


def report(card: Card, json: bool, event: str = "") -> None:
    """What a command prints about the card that it changed."""
    if json:
        print_json(card)
        return
    say(f"{event} " if event else "", heading(card), ("  ", ""), place(card))
    say_each(status_lines(card), indent=2)


def heading(card: Card) -> Text:
    return styled(
        (f"#{card.id} ", f"bold {COLUMN_COLOURS[card.column]}"),
        (one_line(card.title), "bold" if card.unread else ""),
        (" ★" if card.starred else "", "yellow"),
        (" ●" if card.unread else "", "blue"),
        *((f" [{one_line(tag)}]", "dim") for tag in card.tags),
    )


def place(card: Card) -> Text:
    if card.copilot:
        return styled(("· ", "dim"), (copilot_standing(card.column), COLUMN_COLOURS[card.column]))
    title = "Archived" if card.archived else COLUMN_TITLES[card.column]
    return styled(("· ", "dim"), (title, COLUMN_COLOURS[card.column]))


def status_lines(card: Card, brief: bool = False) -> list[Text]:
    """`brief` is for a narrow column."""
    lines = []
    if card.waiting:
        whom = _names(card.waiting.on, brief) or _WAITING_FOR[card.waiting.reason]
        sentence = None if brief else card.waiting.text
        if brief and card.waiting.until:
            sentence = f"Limit until {datetime.fromisoformat(card.waiting.until):%a %H:%M}"
        lines.append(styled((sentence or f"Waits for {whom}", "yellow")))
    if standing := plan_standing(card):
        lines.append(styled((standing, COLUMN_COLOURS[card.column])))
    if card.elsewhere:
        lines.append(
            styled((f"Elsewhere: {card.elsewhere.status}" if brief else card.elsewhere.text, "cyan"))
        )
    if card.blocks:
        lines.append(styled((f"Holds up {_names(card.blocks, brief)}", "yellow")))
    if card.problem and brief:
        lines.append(styled((_PROBLEMS.get(card.problem.kind, f"Failed: {card.problem.kind}"), "red")))
    elif card.problem:
        lines.append(styled((card.problem.text, "red"), " ", card.problem.advice))
    elif card.state == "stopped":
        lines.append(styled(("Stopped" if brief else f"Stopped; `weft run {card.id}` continues it", "dim")))
    if card.warning:
        lines.append(styled(("Budget warning" if brief else card.warning, "yellow")))
    if card.closing:
        lines.append(styled((f"{card.closing}…", "cyan")))
    elif card.trouble:
        lines.append(styled((f"Failed: {card.trouble.kind}" if brief else card.trouble.text, "red")))
    changes = (card.worktree and card.worktree.unlanded) or card.changes
    lines += [tally(changes)] if changes else []
    lines += _about_worktree(card.worktree, brief) if card.worktree else []
    if card.enforcement == "detected" and card.column != "done":
        lines.append(styled((ENFORCEMENTS["detected"].capitalize(), "yellow")))
    if card.sandbox and not card.sandbox.confined and card.column != "done":
        lines.append(styled(("Unconfined" if brief else card.sandbox.text, "yellow")))
    if card.held:
        waits = counted(card.held, "held message")
        lines.append(
            styled((waits if brief else f"{waits}: `weft held send {card.id}`, or `drop`", "yellow"))
        )
    lines += [styled((one_line(card.source), "dim"))] if card.source else []
    if pull := card.pull_request:
        colour = "red" if pull.checks == "failed" and pull.state != "merged" else "cyan"
        lines.append(
            styled((f"PR #{pull.number} {pull.state}" if brief else f"{pull.text} {pull.url}", colour))
        )
    lines += [styled((card.hint, "yellow"))] if card.hint else []
    return lines + [styled((line, "dim")) for line in _progress(card, brief)]


def tally(changes: Tally) -> Text:
    files = f" in {counted(changes.files, 'file')}"
    return styled(counts(changes.added, changes.removed), (files, "dim"))


def counts(added: int, removed: int) -> Text:
    return styled((f"+{added}", "green"), " ", (f"-{removed}", "red"))


def settings_line(card: Card) -> Text:
    effort = card.effort and f"{card.effort} effort"
    model = ":".join(filter(None, [card.provider, card.model]))
    parts = [
        card.agent,
        model,
        effort,
        f"{card.mode} mode",
        card.persona and f"as {card.persona}",
        ENFORCEMENTS[card.enforcement],
        _confinement(card),
        spending(card),
    ]
    return styled((" · ".join(filter(None, parts)), "dim"))


def _confinement(card: Card) -> str | None:
    if card.sandbox is None:
        return None
    if not card.sandbox.confined:
        return "unconfined"
    return "sandboxed, with network" if card.sandbox.network else "sandboxed, no network"


def spending(card: Card) -> str | None:
    budget, usage = amount(card.budget) if card.budget else None, card.usage
    if card.cost is None:
        return budget and f"budget {budget}"
    cost = "cost unknown" if card.cost == "unknown" else card.cost
    cost += f" (budget {budget})" if budget else ""
    return f"{cost} · {usage.input_tokens:,} in, {usage.output_tokens:,} out"


def _about_worktree(worktree: Worktree, brief: bool) -> list[Text]:
    if worktree.notice:
        return [styled((f"Worktree {worktree.state}" if brief else worktree.notice, "red"))]
    if worktree.state == "removed":
        saved = "Unlanded work is saved" + ("" if brief else f" in {worktree.saved}")
        return [styled((saved, "dim"))] if worktree.saved else []
    where = "" if brief or not worktree.folder else f" in {worktree.folder}"
    lines = [styled((f"On {worktree.branch}{where}", "dim"))]
    if (trial := worktree.convergence) and (worktree.unlanded or trial.state != "clean"):
        rivals = dict.fromkeys(f"#{each.card}" if each.card else worktree.base for each in trial.conflicts)
        short = {
            "clean": "Merges cleanly",
            "failing": "Check fails",
            "conflicts": f"Conflicts: {', '.join(rivals)}",
        }
        lines.append(
            styled(
                (short[trial.state] if brief else trial.text, "green" if trial.state == "clean" else "red")
            )
        )
    return lines


def _names(holders: Iterable[Holder], brief: bool) -> str:
    return ", ".join(
        f"#{holder.id}" if brief and holder.kind == "card" else one_line(holder.label) for holder in holders
    )


def _progress(card: Card, brief: bool) -> list[str]:
    lines = [one_line(card.stage)] if card.stage else []
    if card.filed_by and card.state == "new":
        lines.append(f"Filed by {one_line(card.filed_by.label)}")
    if card.remaining and not brief:
        lines.append(f"Remaining: {one_line(card.remaining)}")
    if card.todos and card.column != "done":
        done = sum(todo.status == "done" for todo in card.todos)
        active = next((f": {one_line(todo.text)}" for todo in card.todos if todo.status == "active"), "")
        lines.append(f"{done}/{len(card.todos)} done{'' if brief else active}")
    if brief:
        counts = {"in the background": len(card.tasks or []), "queued": len(card.queued or [])}
        return lines + [f"{count} {what}" for what, count in counts.items() if count]
    lines += [f"Task {task.id} ({task.kind}): {one_line(task.title)}" for task in card.tasks or []]
    return lines + [f"Queued: {one_line(reply)}" for reply in card.queued or []]
