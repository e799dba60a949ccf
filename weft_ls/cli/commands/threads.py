"""Commands that start, read and steer threads."""

from typing import Annotated

from cyclopts import Parameter

from weft_ls.board.wording import read_reply
from weft_ls.cli import following
from weft_ls.cli.arguments import (
    A_CARD,
    After,
    CardId,
    ImageFiles,
    Json,
    Networked,
    Sandboxed,
    parse_id,
    read_budget,
    read_image,
    read_prerequisites,
    read_text,
)
from weft_ls.cli.commands.trust import ask_once
from weft_ls.cli.connection import Connection, call_host
from weft_ls.cli.output import complain, print_json, say, stream
from weft_ls.cli.views.card import report
from weft_ls.cli.views.prompts import print_prompt, print_standing
from weft_ls.protocol import messages, money, operations
from weft_ls.protocol.base import Empty
from weft_ls.protocol.cards import Card, Effort, Mode
from weft_ls.protocol.errors import Misuse


def start(
    prompt: str,
    /,
    *,
    title: str | None = None,
    agent: str | None = None,
    model: str | None = None,
    effort: Effort | None = None,
    mode: Mode | None = None,
    persona: str | None = None,
    budget: str | None = None,
    worktree: Annotated[bool | None, Parameter(negative="--no-worktree")] = None,
    branch: str | None = None,
    base: str | None = None,
    sandbox: Sandboxed = None,
    network: Networked = None,
    backlog: bool = False,
    after: After = (),
    tag: tuple[str, ...] = (),
    image: ImageFiles = (),
    follow: bool = False,
    json: Json = False,
) -> None:
    """Start a card.

    Args:
        prompt: What the agent should do; - reads standard input.
        title: By default, the start of the prompt.
        agent: claude, codex, goose, opencode, gemini, or one from the settings; by default, the model's.
        model: One that `weft models` lists, or any that the agent knows.
        effort: How hard the model thinks.
        mode: What the agent may do unasked; by default, edits.
        persona: One that `weft personas` lists, or none; by default, as the settings say.
        budget: Pause the card once it has cost this many dollars; or none.
        worktree: Give the card a git worktree of its own; by default, as the settings say.
        branch: The worktree's branch; by default, a new weft/… one.
        base: The branch that it starts from and lands on; by default, the one checked out.
        sandbox: Confine its commands and edits to its own tree; by default, as the settings say.
        network: Let commands in its sandbox reach the network; by default, as the settings say.
        backlog: Put the card in Backlog instead of running it.
        after: Wait in Backlog until this card is Done, then start with its report. Repeatable.
        tag: A tag for the card. Repeatable.
        follow: Print the thread until the card leaves Running.
    """
    params = messages.CreateCardParams(
        prompt=read_text(prompt),
        title=title,
        agent=agent,
        model=model,
        effort=effort,
        mode=mode,
        persona=persona,
        budget=read_budget(budget),
        worktree=worktree,
        branch=branch,
        base=base,
        sandbox=sandbox,
        network=network,
        backlog=backlog,
        after=read_prerequisites(after),
        tags=list(tag),
        images=[read_image(name) for name in image],
    )
    if not backlog:
        ask_once(json=json)
    with Connection.open() as host:
        card = host.call(operations.CREATE_CARD, params)
        if follow and not json:
            following.print_thread(host, messages.ThreadParams(card=card.id), whole=False, to_its_end=True)
            return
        if follow:
            card = host.call(operations.WAIT, messages.WaitParams(cards=[card.id])).cards[0]
    report(card, json, "Added" if card.column == "backlog" else "Started")


def show(
    id: CardId,
    /,
    *,
    follow: bool = False,
    all: bool = False,
    limit: int | None = None,
    cursor: str | None = None,
    json: Json = False,
) -> None:
    """Print a card's thread, and mark it read.

    Args:
        follow: Keep printing until the card leaves Running.
        all: Print every item, and tool output in full.
        limit: How many of the newest items to print; by default, 50.
        cursor: Where an earlier page left off.
    """
    if all and (limit is not None or cursor is not None):
        raise Misuse("--all prints every page. Leave out --limit and --cursor, or --all.")
    if follow and cursor is not None:
        raise Misuse("--follow goes on from the newest page. Leave out --cursor, or --follow.")
    params = messages.ThreadParams(card=id, cursor=cursor, limit=50 if limit is None else limit)
    with Connection.open() as host:
        if not json:
            following.print_thread(host, params, whole=all, to_its_end=follow)
            return
        if follow:
            host.call(operations.WAIT, messages.WaitParams(cards=[id]))
        page = following.read_back(host, id) if all else host.call(operations.THREAD, params)
        print_json(page.model_copy(update={"card": following.mark_read(host, page.card)}))


def reply(id: CardId, text: str, /, *, image: ImageFiles = (), json: Json = False) -> int:
    """Send a message to a thread.

    It steers a running turn. Begin it with ++ to queue it behind the turn, with !! to interrupt the turn,
    or with ! to run it as a command in the card's folder.

    Args:
        text: The message; - reads standard input.
    """
    params = messages.ReplyParams(card=id, text=read_text(text), images=[read_image(name) for name in image])
    if read_reply(params.text)[0] != "command":
        _report_reply(call_host(operations.REPLY, params), params.text, json)
        return 0
    with Connection.open() as host:
        printed = ""
        for command in following.run_in_card_folder(host, params):
            output = (command.call and command.call.output) or ""
            # The host keeps only the end of a long output, which is then printed once, when it is complete.
            if not json and (output.startswith(printed) or not following.is_running(command)):
                stream(output.removeprefix(printed) if output.startswith(printed) else f"\n{output}")
                printed = output
        if printed:
            stream("\n")
        if json:
            card = host.call(operations.CARD, messages.CardParams(card=id))
            print_json({**card.to_wire(), "command": command.to_wire()})
    if command.call and command.call.status == "done":
        return 0
    complain("The command failed. The agent is shown its output with your next message.")
    return 1


def answer(
    id: CardId,
    choice: str,
    /,
    *more: str,
    prompt: Annotated[int | None, Parameter(converter=parse_id, metavar="ID")] = None,
    reason: str | None = None,
    json: Json = False,
) -> None:
    """Answer a card's prompt.

    Args:
        choice: allow, deny, this-first, others-first, another of the prompt's choices, or your answer.
        more: Further answers, where the prompt has several questions.
        prompt: Which prompt. It is refused if that prompt has ended.
        reason: Goes to the agent with deny.
    """
    if more:
        params = messages.AnswerParams(card=id, prompt=prompt, answers=[choice, *more], reason=reason)
    else:
        params = messages.AnswerParams(card=id, prompt=prompt, choice=choice, reason=reason)
    report(call_host(operations.ANSWER, params), json, "Answered")


def wait(*id: CardId, timeout: float | None = None, json: Json = False) -> int:
    """Wait until none of the cards is running or due to run.

    With no ids, wait for the whole board.

    Args:
        timeout: Give up after this many seconds, and exit 1.
    """
    seconds = None if timeout == float("inf") else timeout
    result = call_host(operations.WAIT, messages.WaitParams(cards=list(id), timeout=seconds))
    if json:
        print_json(result)
    elif not result.cards:
        say("No card is running.")
    else:
        for card in result.cards:
            print_standing(card)
    if not result.timed_out:
        return 0
    running = ", ".join(
        f"#{card.id}" for card in result.cards if card.column in ("running", "backlog") or card.closing
    )
    complain(f"Timed out with {running} still running. Wait again, or look with `weft board`.")
    return 1


def run(
    id: Annotated[int | None, A_CARD] = None,
    /,
    *,
    all: bool = False,
    anyway: bool = False,
    json: Json = False,
) -> None:
    """Start a card from Backlog, or tell its agent to continue.

    Args:
        id: The card, as 3 or '#3'.
        all: Continue every stopped or failed card.
        anyway: Try its model before the limit resets, go past its budget once, or skip its prerequisites.
    """
    if (id is not None) == all:
        raise Misuse("Give either a card or --all: `weft run 3`, `weft run --all`.")
    if all and anyway:
        raise Misuse("--anyway is for one card at a time: `weft run 3 --anyway`.")
    ask_once(json=json)
    if id is not None:
        card = call_host(money.RUN_ANYWAY if anyway else operations.RUN, messages.CardParams(card=id))
        report(card, json, "Will start" if card.column == "backlog" else "Started")
        return
    resumed = call_host(operations.RESUME_ALL, Empty())
    if json:
        print_json(resumed)
        return
    for card in resumed.cards:
        report(card, json, "Started")
    if not resumed.cards:
        say("No card is stopped or failed.")


def retry(id: CardId, /, *, json: Json = False) -> None:
    """Send the last turn's message again."""
    report(call_host(operations.RETRY, messages.CardParams(card=id)), json, "Retrying")


def stop(id: CardId, /, *, task: str | None = None, json: Json = False) -> None:
    """End a card's turn and all its processes.

    Args:
        task: Stop only this subagent or background command; `weft show` lists their ids.
    """
    if task is None:
        report(call_host(operations.STOP, messages.CardParams(card=id)), json)
    else:
        params = messages.StopTaskParams(card=id, task=task)
        report(call_host(operations.STOP_TASK, params), json, f"Stopped task {task} of")


def _report_reply(card: Card, text: str, json: bool) -> None:
    report(card, json, "Sent to")
    if json or card.column != "needs-you" or not card.pending or read_reply(text)[0] == "interrupt":
        return
    say("A reply answers no prompt, and the agent reads it only once this is answered:", indent=2)
    for prompt in card.pending:
        print_prompt(card, prompt, indent=2)
