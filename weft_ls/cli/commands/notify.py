"""Commands about being told that a card needs you, or has finished."""

from weft_ls.cli.arguments import Json
from weft_ls.cli.connection import call_host
from weft_ls.cli.family import Family
from weft_ls.cli.output import print_json, say
from weft_ls.protocol import webhooks as w
from weft_ls.protocol.base import Empty


def list_(*, json: Json = False) -> None:
    """List where notifications go, of what kinds, and why the last one did not arrive."""
    _report(call_host(w.NOTIFY_TARGETS, Empty()), json)


def mute(name: str, kind: w.NoticeKind, /, *, json: Json = False) -> None:
    """Stop telling a target, such as desktop, of one kind. It is written in your own settings."""
    _report(call_host(w.MUTE_NOTICES, w.MuteParams(name=name, kind=kind, muted=True)), json)


def unmute(name: str, kind: w.NoticeKind, /, *, json: Json = False) -> None:
    """Tell a target of that kind again."""
    _report(call_host(w.MUTE_NOTICES, w.MuteParams(name=name, kind=kind, muted=False)), json)


def test(name: str | None = None, /, *, json: Json = False) -> int:
    """Send a test notification to one target, or to all that are on. Exits 1 if one does not arrive."""
    tried = call_host(w.NOTIFY_TEST, w.NotifyTestParams(name=name))
    if json:
        print_json(tried)
    else:
        for target in tried.targets:
            _print(target, "failed" if target.problem else "sent")
    return int(any(target.problem for target in tried.targets))


FAMILY = Family("notify", "List, mute or test notifications.", (list_, mute, unmute, test), default=list_)


def _report(listed: w.NotifyTargets, json: bool) -> None:
    if json:
        print_json(listed)
        return
    for target in listed.targets:
        _print(target, ", ".join(target.kinds) or "off")


def _print(target: w.NotifyTarget, state: str) -> None:
    where = f"  {target.format} to {target.where}" if target.where else ""
    say((target.name, "bold"), f"  {state}", (where, "dim"))
    if target.problem:
        say((target.problem, "yellow"), indent=2)
