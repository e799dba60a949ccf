"""What a card asks, with the commands that answer it."""

import shlex

from rich.cells import cell_len

from weft_ls.board.prose import one_line
from weft_ls.cli.output import console, say, say_after, styled
from weft_ls.cli.views.card import COMMAND_STYLE, report
from weft_ls.cli.views.long_text import clipped, diff_text
from weft_ls.protocol.cards import Card, Prompt


def print_standing(card: Card) -> None:
    """The card and all that it asks."""
    report(card, json=False)
    for prompt in card.pending:
        print_prompt(card, prompt, indent=2)


def print_prompt(card: Card, prompt: Prompt, indent: int, most_lines: int | None = None) -> None:
    if not prompt.questions or prompt.text != "\n".join(question.text for question in prompt.questions):
        say_after(("? ", "bold yellow"), (prompt.text, "bold"), indent=indent)
    more = f"`weft show {card.id}` has all of it"
    if prompt.diff:
        say(clipped(diff_text(prompt.diff), most_lines, more), indent=indent + 2)
    elif prompt.detail and prompt.detail.strip() not in prompt.text:
        say(clipped(styled(prompt.detail.rstrip()), most_lines, more), indent=indent + 2)
    for question in prompt.questions or []:
        say_after(("? ", "bold yellow"), (question.text, "bold"), indent=indent)
        for option in question.options:
            notes = filter(None, [option.title if option.title != option.id else None, option.description])
            say(f"- {option.id}", *((f"  {note}", "dim") for note in notes), indent=indent + 2)
        if question.multiple:
            say(("Several may be chosen: join them with a comma.", "dim"), indent=indent + 2)
    print_commands(_answer_commands(card, prompt), indent + 2)


def print_commands(commands: list[tuple[str, str]], indent: int) -> None:
    """Each with its note as a shell comment, so that a whole line can be pasted."""
    widest = max((cell_len(command) for command, _ in commands), default=0)
    for command, note in commands:
        comment = " " * (widest - cell_len(command)) + f"  # {one_line(note)}" if note else ""
        line = styled((command, COMMAND_STYLE), (comment, "dim"))
        if console().is_terminal:
            line.truncate(max(console().width - indent, widest + 1), overflow="ellipsis")
        say(line, indent=indent, wrap=False)


def _answer_commands(card: Card, prompt: Prompt) -> list[tuple[str, str]]:
    # The prompt's id keeps a command that is pasted late from answering a newer prompt.
    answers = [(shlex.quote(choice.id), choice.description or choice.title) for choice in prompt.choices]
    if prompt.questions:
        answers.insert(0, (" ".join(["ANSWER"] * len(prompt.questions)), "An option, or your own words"))
    commands = [(f"weft answer {card.id} {answer} --prompt {prompt.id}", note) for answer, note in answers]
    if wanted := prompt.secret:
        commands.insert(
            0, (f"weft secret set {wanted.name} --env {wanted.environment}", "At a hidden prompt")
        )
    return commands
