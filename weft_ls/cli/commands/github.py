"""Commands for GitHub's issues and pull requests."""

from datetime import datetime

from weft_ls.board.prose import one_line
from weft_ls.cli.arguments import CardId, Json, read_text
from weft_ls.cli.connection import call_host
from weft_ls.cli.family import Family
from weft_ls.cli.output import print_json, say
from weft_ls.cli.views.card import report
from weft_ls.protocol import github as g
from weft_ls.protocol.base import Empty
from weft_ls.protocol.messages import CardParams

_ISSUES = {
    "off": "not followed",
    "backlog": "go to Backlog",
    "needs-you": "go to Needs you",
    "run": "run, if someone with write access wrote them",
}


def status(*, json: Json = False) -> int:
    """Say how the last look at GitHub went, and which pull requests are followed."""
    return _print_status(call_host(g.GITHUB_STATUS, Empty()), json)


def sync(*, json: Json = False) -> int:
    """Look at issues and pull requests now."""
    return _print_status(call_host(g.SYNC_GITHUB, Empty()), json)


def open_(
    id: CardId,
    /,
    *,
    title: str | None = None,
    body: str | None = None,
    base: str | None = None,
    draft: bool = False,
    json: Json = False,
) -> None:
    """Commit and push a card's work, open a pull request, and follow it.

    Args:
        title: By default, the card's.
        body: By default, the agent's last words and a line that closes its issue; - reads standard input.
        base: The branch to merge into; by default, the base of its worktree.
        draft: Open it as a draft.
    """
    text = body and read_text(body)
    params = g.OpenPullRequestParams(card=id, title=title, body=text, base=base, draft=draft)
    report(call_host(g.OPEN_PULL_REQUEST, params), json, "Opened a pull request for")


def follow(id: CardId, pull_request: str, /, *, json: Json = False) -> None:
    """Point a card at a pull request that exists. Its worktree takes in that code.

    Args:
        pull_request: Its number, or its address.
    """
    params = g.FollowPullRequestParams(card=id, pull_request=pull_request)
    report(call_host(g.FOLLOW_PULL_REQUEST, params), json, "Following with")


def push(id: CardId, /, *, json: Json = False) -> None:
    """Commit what a card has left, and push it now. Weft does so by itself after each turn."""
    report(call_host(g.PUSH_PULL_REQUEST, CardParams(card=id)), json, "Pushed")


def unfollow(id: CardId, /, *, json: Json = False) -> None:
    """Stop following a card's pull request, which stays as it is."""
    report(call_host(g.UNFOLLOW_PULL_REQUEST, CardParams(card=id)), json, "No longer following with")


FAMILIES = (
    Family("github", "See or refresh what comes from GitHub.", (status, sync), default=status),
    Family("pr", "Open or follow a card's pull request.", (open_, follow, push, unfollow)),
)


def _print_status(shown: g.GitHubStatus, json: bool) -> int:
    is_failing = shown.state not in ("ok", "off")
    if json:
        print_json(shown)
        return int(is_failing)
    say((shown.text, "red" if is_failing else ""))
    rows = {
        "Repository": shown.repository,
        "Issues": shown.state != "off" and _ISSUES[shown.issues],
        "Last look": shown.synced_at and _clock(shown.synced_at),
        "Next look": shown.next_at and _clock(shown.next_at),
    }
    for name, value in rows.items():
        if value:
            say((f"{name:<12}", "dim"), value)
    for card in shown.following:
        if card.pull_request:
            say((f"#{card.id} ", "bold"), one_line(card.title), (f" · {card.pull_request.text}", "dim"))
    for note in shown.notes:
        say((note, "yellow"))
    return int(is_failing)


def _clock(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%a %H:%M:%S}"
