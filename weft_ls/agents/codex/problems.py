"""Why a turn failed, and what the person can do about it."""

from datetime import UTC, datetime
from typing import Any

from weft_ls.agents.brevity import shorten
from weft_ls.agents.troubles import Troubles
from weft_ls.protocol.cards import Problem

TROUBLES = Troubles("Codex", "codex")

_TEXT_CHARACTERS = 2000
_ACCOUNT_LIMIT = "codex"


def logged_out(text: str, provider: str | None = None) -> Problem:
    if provider:
        advice = f"Check the key of the provider {provider}, then retry."
        return Problem(kind="setup", text=text, advice=advice)
    return Problem(kind="logged-out", text=text, advice="Run `codex login` in a terminal, then retry.")


def ungated(policy: object, reviewer: object) -> Problem:
    text = f"Codex would not ask before it writes: its approval policy is {policy}, reviewed by {reviewer}."
    advice = "Have whoever manages your Codex allow the `untrusted` policy and the `user` reviewer."
    return Problem(kind="setup", text=text, advice=advice)


def of_turn(error: dict[str, Any], limits: dict[str, Any], provider: str | None) -> Problem:
    """`limits` is the latest report on the account's rate limits."""
    text = shorten(error.get("message") or "The turn failed.", _TEXT_CHARACTERS)
    cause = error.get("codexErrorInfo")
    if isinstance(cause, dict):
        cause = next((each.get("httpStatusCode") for each in cause.values() if isinstance(each, dict)), None)
    match cause:
        case "unauthorized" | 401:
            return logged_out(text, provider)
        case "usageLimitExceeded" | 402 if cause == 402 or text.startswith("Quota exceeded"):
            return Problem(kind="billing", text=text, advice="Add credit or change your plan, then retry.")
        case "usageLimitExceeded" | "rateLimitExceeded" | 429:
            return _limited(text, limits)
        case "contextWindowExceeded" | "modelNotFound" | "badRequest" | 400 | 404:
            advice = "Check the card's model. If the thread has grown too long, reply /compact. Then retry."
            return Problem(kind="api", text=text, advice=advice)
    advice = "Retry. If it fails again, check your network and the provider's status page."
    return Problem(kind="api", text=text, advice=advice)


def _limited(text: str, limits: dict[str, Any]) -> Problem:
    windows = [limits.get(name) or {} for name in ("primary", "secondary")]
    resets = [each["resetsAt"] for each in windows if each.get("resetsAt") and each["usedPercent"] >= 100]
    if not resets or (moment := datetime.fromtimestamp(max(resets), UTC)) < datetime.now(UTC):
        advice = "Wait a little and retry, or run fewer cards at once."
        return Problem(kind="rate-limit", text=text, advice=advice)
    return Problem(
        kind="rate-limit",
        text=text,
        advice="Retry when the limit resets, or switch the card's model.",
        resets_at=moment.isoformat(),
        all_models=limits.get("limitId") in (None, _ACCOUNT_LIMIT) or None,
    )
