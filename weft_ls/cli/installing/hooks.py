"""Weft's hooks in the text of a Claude Code settings file."""

import json
import re

from weft_ls.cli.installing.json_text import JsonText, Route
from weft_ls.relay.hook import EVENTS

Blanks = dict[str, str]
"""The containers that were there but empty, by route, with what stood between their brackets."""

_OURS = re.compile(r"""(?:[^\s;&|]*/)?weft-ls hook( --if-board)?|'[^']*/weft-ls' hook( --if-board)?""")


def parse_settings(content: bytes) -> JsonText:
    """Raises `ValueError`, saying what is wrong."""
    try:
        text = content.decode()
        settings = json.loads(text.removeprefix("\ufeff"))
    except UnicodeDecodeError:
        raise ValueError("it is not saved as UTF-8") from None
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is not JSON: {error}") from None
    if not isinstance(settings, dict) or not isinstance(hooks := settings.get("hooks", {}), dict):
        raise ValueError("it and its `hooks` must be JSON objects")
    for event in EVENTS:
        if not isinstance(hooks.get(event, []), list):
            raise ValueError(f"its `hooks.{event}` is not a list")
    return JsonText(text)


def installed_commands(settings: JsonText) -> dict[str, str]:
    """By event."""
    return {str(route[1]): settings.value(route)["command"] for route in _ours(settings)}


def add_hooks(settings: JsonText, command: str, blanks: Blanks) -> None:
    installed = installed_commands(settings)
    if installed == dict.fromkeys(EVENTS, command):
        return
    if installed:
        remove_hooks(settings, blanks)
    else:
        blanks.clear()
        blanks.update(_empty_containers(settings))
    hooks = settings.value().get("hooks")
    if hooks is None:
        settings.append((), {}, "hooks")
    for event, tools in EVENTS.items():
        matcher = {"matcher": "|".join(tools)} if tools else {}
        group = {**matcher, "hooks": [{"type": "command", "command": command}]}
        if event in (hooks or {}):
            settings.append(("hooks", event), group)
        else:
            settings.append(("hooks",), [group], event)


def remove_hooks(settings: JsonText, blanks: Blanks) -> None:
    """A container that held only Weft's hooks goes with them, unless it was there before."""
    for route in reversed(_ours(settings)):
        settings.remove(route)
        if settings.value(route[:-1]):
            continue
        route = route[:3]
        while route:
            settings.remove(route)
            route = route[:-1]
            if settings.value(route):
                break
            if _name(route) in blanks:
                settings.set_blanks(route, blanks[_name(route)])
                break


def _empty_containers(settings: JsonText) -> Blanks:
    routes: list[Route] = [()]
    if (hooks := settings.value().get("hooks")) is not None:
        routes += [("hooks",), *(("hooks", event) for event in EVENTS if event in hooks)]
    return {_name(route): settings.blanks(route) for route in routes if not settings.value(route)}


def _ours(settings: JsonText) -> list[Route]:
    found: list[Route] = []
    for event, groups in settings.value().get("hooks", {}).items():
        for position, group in enumerate(groups if isinstance(groups, list) else []):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for place, hook in enumerate(hooks if isinstance(hooks, list) else []):
                if isinstance(hook, dict) and _OURS.fullmatch(str(hook.get("command"))):
                    found.append(("hooks", event, position, "hooks", place))
    return found


def _name(route: Route) -> str:
    return ".".join(map(str, route))
