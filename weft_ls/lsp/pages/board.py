"""The board's page."""

from weft_ls.board.prose import one_line
from weft_ls.lsp.pages import cards
from weft_ls.lsp.pages.page import (
    OPEN_DRAFT,
    SHOW_COPILOT,
    SHOW_SERVICES,
    SHOW_THREAD,
    Page,
    action_command,
    command,
)
from weft_ls.protocol.cards import COLUMN_TITLES, Card, Column
from weft_ls.protocol.messages import BoardPage
from weft_ls.protocol.operations import PAUSE, RESUME
from weft_ls.protocol.outside import OutsideAgent
from weft_ls.protocol.worktrees import LAND


def board_page(columns: dict[Column, BoardPage]) -> Page:
    overview = next((listed.overview for listed in columns.values() if listed.overview), None)
    paused = bool(overview and overview.paused)
    page = Page()
    page.commands = [
        command("Start a new thread", OPEN_DRAFT),
        command("Resume", RESUME.command) if paused else command("Pause every agent", PAUSE.command),
    ]
    if any(card.worktree and card.worktree.unlanded for card in columns["review"].cards):
        page.commands.append(command("Land every finished worktree card", LAND.command, all=True))
    page.commands.append(command("Open the dev servers", SHOW_SERVICES))
    page.commands.append(command("Open the copilot", SHOW_COPILOT))
    page.add("# Weft board", "", "Weft keeps this page up to date. A card's code actions are on its lines.")
    if paused:
        page.add("", "**Paused:** every agent's writes are held.")
    if overview and overview.services:
        page.add("", one_line(f"**Dev servers:** {', '.join(overview.services)}"))
    for column, listed in columns.items():
        outside = overview.outside if overview and column == "running" else []
        count = f"{len(listed.cards) + len(outside)}{'+' if listed.next else ''}"
        page.add("", f"## {COLUMN_TITLES[column]} ({count})")
        if listed.cards or outside:
            page.add("")
        for card in listed.cards:
            _add_card(page, card)
        for agent in outside:
            _add_outside_agent(page, agent)
        if listed.next:
            page.add(f"- … `weft board --column {column}` lists the rest")
    return page


def _add_card(page: Page, card: Card) -> None:
    marks = " ★" * card.starred + " (unread)" * card.unread
    asks = [f"**Asks:** {one_line(prompt.text)}" for prompt in card.pending]
    page.add(
        f"- {cards.label(card)}{marks}",
        *(f"  {line}" for line in (cards.facts(card), *cards.standing(card), *asks)),
        commands=[command(f"Open {cards.label(card)}", SHOW_THREAD, card=card.id), *cards.commands(card)],
    )


def _add_outside_agent(page: Page, agent: OutsideAgent) -> None:
    lines = [f"{'working' if agent.working else 'idle'} · outside Weft"]
    lines += [f"Holds {', '.join(agent.files)}"] if agent.files else []
    lines += [f"Blocks {', '.join(holder.label for holder in agent.blocks)}"] if agent.blocks else []
    page.add(
        one_line(f"- {agent.holder.name} {agent.intent or ''}"),
        *(f"  {one_line(line)}" for line in lines),
        commands=map(action_command, agent.actions),
    )
