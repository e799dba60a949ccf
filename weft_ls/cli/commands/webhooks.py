"""Commands about webhooks that bring work in."""

from typing import Annotated

from cyclopts import Parameter

from weft_ls.board.prose import one_line
from weft_ls.cli.arguments import A_CARD, Json, read_budget, read_text
from weft_ls.cli.connection import call_host
from weft_ls.cli.family import Family
from weft_ls.cli.output import complain, print_json, say, tell
from weft_ls.protocol import webhooks as w
from weft_ls.protocol.base import Empty
from weft_ls.protocol.cards import Mode
from weft_ls.protocol.errors import Misuse

_Filter = Annotated[
    str | None, Parameter(metavar="CEL", help="Drop a delivery unless this holds of `body` and `headers`.")
]
_Payload = Annotated[str | None, Parameter(metavar="CEL", help="What the agent gets in place of the body.")]
_Title = Annotated[str | None, Parameter(metavar="CEL", help="A new card's title.")]
_Card = Annotated[
    int | None,
    A_CARD,
    Parameter(metavar="ID", help="Feed this card. With 0, start one each time."),
]
_Name = Annotated[str, Parameter(help="The webhook.")]
_Agent = Annotated[str | None, Parameter(help="For each new card; by default, the model's.")]
_Model = Annotated[str | None, Parameter(help="For each new card: one that `weft models` lists.")]
_Mode = Annotated[Mode | None, Parameter(help="What a new card's agent may do unasked.")]
_Budget = Annotated[str | None, Parameter(metavar="DOLLARS", help="For each new card.")]


def list_(*, json: Json = False) -> None:
    """List the webhooks, with how each answered its last request."""
    _report(call_host(w.WEBHOOKS, Empty()), json)


def add(
    name: str,
    prompt: str,
    /,
    *,
    github: bool = False,
    filter: _Filter = None,
    payload: _Payload = None,
    title: _Title = None,
    card: _Card = None,
    agent: _Agent = None,
    model: _Model = None,
    mode: _Mode = None,
    budget: _Budget = None,
    json: Json = False,
) -> None:
    """Add a webhook, and print its URL and token.

    Args:
        name: The last part of its URL.
        prompt: What the agent is to do with each delivery, or - to read that from standard input.
        github: Also accept what GitHub signs with the token.
    """
    params = w.AddWebhookParams(
        name=name,
        prompt=_prompt(prompt),
        github=github,
        filter=filter,
        payload=payload,
        title=title,
        card=card,
        agent=agent,
        model=model,
        mode=mode,
        budget=_budget(budget),
    )
    _report_token(call_host(w.ADD_WEBHOOK, params), json)


def set_(
    name: _Name,
    /,
    *,
    prompt: str | None = None,
    filter: _Filter = None,
    payload: _Payload = None,
    title: _Title = None,
    card: _Card = None,
    agent: _Agent = None,
    model: _Model = None,
    mode: _Mode = None,
    budget: _Budget = None,
    json: Json = False,
) -> None:
    """Change a webhook. An empty expression takes that expression away.

    Args:
        prompt: What the agent is to do with each delivery, or - to read that from standard input.
    """
    params = w.ChangeWebhookParams(
        name=name,
        prompt=prompt and _prompt(prompt),
        filter=filter,
        payload=payload,
        title=title,
        card=card,
        agent=agent,
        model=model,
        mode=mode,
        budget=_budget(budget),
    )
    _change(params, json)


def off(name: _Name, /, *, json: Json = False) -> None:
    """Refuse its deliveries, and hold those that wait. Its token stays."""
    _change(w.ChangeWebhookParams(name=name, enabled=False), json)


def on(name: _Name, /, *, json: Json = False) -> None:
    """Take its deliveries again."""
    _change(w.ChangeWebhookParams(name=name, enabled=True), json)


def rotate(name: _Name, /, *, json: Json = False) -> None:
    """Print a new token. The old one stops working at once."""
    _report_token(call_host(w.ROTATE_WEBHOOK, w.WebhookParams(name=name)), json)


def rm(name: _Name, /, *, json: Json = False) -> None:
    """Remove a webhook and its runs. Its cards stay."""
    call_host(w.REMOVE_WEBHOOK, w.WebhookParams(name=name))
    tell({"name": name}, json, f"Removed the webhook {name}.")


def runs(name: str | None = None, /, *, limit: int = 20, json: Json = False) -> None:
    """List the deliveries that were accepted, newest first, and what became of each.

    Args:
        name: Only this webhook's.
        limit: How many; by default, 20.
    """
    found = call_host(w.WEBHOOK_RUNS, w.WebhookRunsParams(name=name, limit=limit))
    if json:
        print_json(found)
        return
    for run in found.runs:
        outcome = f"{run.state} #{run.card}" if run.card else run.state
        details = f"  {run.received_at}  {one_line(run.delivery or '')}".rstrip()
        say((f"Run {run.id}", "bold"), f"  {run.webhook}  {outcome}", (details, "dim"), wrap=False)
        if run.problem:
            say((run.problem, "yellow"), indent=2)
    if not found.runs:
        say("No delivery has been accepted. `weft webhook list` shows the last answer of each webhook.")


def listen(address: str, /, *, json: Json = False) -> None:
    """Choose where the host listens. It speaks plain HTTP, so beyond loopback put TLS in front of it.

    Args:
        address: A port on loopback, or IP:PORT.
    """
    _report(call_host(w.LISTEN, w.ListenParams(address=address)), json)


FAMILY = Family(
    "webhook",
    "Start or feed cards over HTTP.",
    (list_, add, set_, off, on, rotate, rm, runs, listen),
    default=list_,
    aliases={rm: "remove"},
)


def _prompt(argument: str) -> str:
    return read_text(argument).removeprefix("\ufeff").replace("\r\n", "\n").strip()


def _budget(word: str | None) -> float | None:
    if word == "none":
        raise Misuse("A webhook's cards always have a budget. Give dollars, as in 5 or 0.50.")
    return read_budget(word)


def _change(params: w.ChangeWebhookParams, json: bool) -> None:
    hook = call_host(w.CHANGE_WEBHOOK, params)
    if json:
        print_json(hook)
    else:
        _print(hook)


def _report(listed: w.Webhooks, json: bool) -> None:
    if json:
        print_json(listed)
        return
    for hook in listed.webhooks:
        _print(hook)
    if not listed.webhooks:
        say("There is no webhook. `weft webhook add NAME PROMPT` adds one.")
    say((f"The host listens on {listed.address or 'no port'}.", "dim"))
    if listed.problem:
        complain(listed.problem)


def _report_token(made: w.WebhookToken, json: bool) -> None:
    if json:
        print_json(made)
        return
    _print(made.webhook)
    say("\nToken: ", (made.token, "bold"), wrap=False)
    uses = ", or give it to GitHub as the webhook's secret" if made.webhook.github else ""
    say(f"It is shown only now. Send it as `Authorization: Bearer TOKEN`{uses}.")


def _print(hook: w.Webhook) -> None:
    say((hook.name, "bold"), f"  {hook.url}", ("" if hook.enabled else "  (off)", "yellow"), wrap=False)
    new_card = [hook.agent, hook.model, hook.mode, f"${hook.budget:g}" if hook.budget else None]
    does = f"Feeds #{hook.card}" if hook.card else " · ".join(filter(None, ["Starts a card", *new_card]))
    say(f"{does}: {one_line(hook.prompt)[:200]}", indent=2)
    details = {"filter": hook.filter, "payload": hook.payload, "title": hook.title, "last answer": hook.last}
    for label, text in details.items():
        if text:
            say((f"{label}: ", "dim"), one_line(text), indent=2)
