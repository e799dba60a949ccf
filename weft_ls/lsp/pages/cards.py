"""What the board's page and a thread's page both say about a card."""

from lsprotocol.types import Command

from weft_ls.board.plan_standing import plan_standing
from weft_ls.board.prose import one_line
from weft_ls.board.wording import fenced
from weft_ls.lsp.pages.page import OPEN_DRAFT, SHOW_CHANGES, action_command, command
from weft_ls.protocol.cards import Card, Prompt, Worktree


def label(card: Card) -> str:
    return f"#{card.id} {card.title}"


def facts(card: Card) -> str:
    cost = [card.cost if card.cost.startswith(("$", "<")) else f"cost {card.cost}"] if card.cost else []
    tally = (card.worktree and card.worktree.unlanded) or card.changes
    changes = [f"+{tally.added} -{tally.removed}"] if tally else []
    running = [card.model or card.agent, card.enforcement, card.mode]
    return " · ".join([card.state, *running, *cost, *changes, *card.tags])


def standing(card: Card) -> list[str]:
    lines = [
        card.stage,
        card.state == "new" and card.filed_by and f"Filed by {card.filed_by.label}",
        card.remaining and f"Left: {card.remaining}",
        card.waiting and card.waiting.text,
        plan_standing(card),
        card.elsewhere and card.elsewhere.text,
        card.warning,
        card.blocks and "Blocks " + ", ".join(holder.label for holder in card.blocks),
        card.problem and f"{card.problem.text} {card.problem.advice}",
        *(f"Queued: {line}" for line in card.queued or []),
        *(_worktree_standing(card.worktree) if card.worktree else []),
        card.attempts and "One of the attempts " + ", ".join(f"#{each}" for each in card.attempts),
        card.comments and f"Comments to send: {card.comments}",
        f"{card.closing}…" if card.closing else card.trouble and card.trouble.text,
    ]
    return [one_line(line) for line in lines if isinstance(line, str) and line]


def _worktree_standing(worktree: Worktree) -> list[str | None]:
    if worktree.state == "removed":
        return [worktree.saved and f"Its unlanded work is in {worktree.saved}"]
    trial = worktree.convergence.text if worktree.convergence and worktree.unlanded else None
    return [f"{worktree.branch} → {worktree.base}", worktree.notice or trial]


def subject(prompt: Prompt) -> list[str]:
    """All that the person is asked about."""
    lines = [fenced(prompt.detail)] if prompt.detail else []
    lines += [fenced_diff(prompt.diff)] if prompt.diff else []
    for question in prompt.questions or []:
        lines.append(one_line(question.text))
        lines += [
            one_line(f"- {option.title}" + (f": {option.description}" if option.description else ""))
            for option in question.options
        ]
    return lines


def fenced_diff(diff: str) -> str:
    return fenced(diff).replace("\n", "diff\n", 1)


def commands(card: Card) -> list[Command]:
    """Answers first. A code action can neither ask before deleting nor open a terminal."""
    answers = [action_command(action) for action in card.actions if "prompt" in action.params]
    written = [found for prompt in card.pending if (found := written_answer(prompt))]
    others = [
        each
        for each in card.actions
        if "prompt" not in each.params and each.id not in ("delete", "terminal", "login")
    ]
    reply = command(f"Reply to #{card.id}", OPEN_DRAFT, card=card.id)
    changes = [command("Review its changes", SHOW_CHANGES, card=card.id)] if card.changes else []
    return [*answers, *written, reply, *changes, *map(action_command, others)]


def written_answer(prompt: Prompt, about: str = "") -> Command | None:
    if prompt.questions:
        return command(f"Write the answer{about}", OPEN_DRAFT, prompt=prompt.id)
    for choice in prompt.choices:
        if choice.id == "deny":
            return command(f"{choice.title}, and say why{about}", OPEN_DRAFT, prompt=prompt.id)
    return None
