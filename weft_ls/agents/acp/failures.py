"""Why an ACP agent failed. Only a missing login has a code of its own, so the rest is read from words."""

import re
from datetime import datetime, timedelta

from weft_ls.agents.troubles import Troubles
from weft_ls.protocol.cards import Problem

_AUTH_REQUIRED = -32000
_TEXT_CHARACTERS = 2000
_LOGGED_OUT = re.compile(
    r"\b401\b|unauthori[sz]ed|unauthenticated|authenticat|api[ _-]?key|not logged in|GOOSE_PROVIDER", re.I
)
_BILLING = re.compile(r"\b402\b|credit|insufficient[ _](balance|funds|quota)", re.I)
_LIMITED = re.compile(r"\b429\b|rate[ _-]?limit|usage limit|too many requests|quota|exhausted", re.I)
_AMOUNT = r"(\d+(?:\.\d+)?)\s*(ms|d|h|m|s)[a-z]*"
_WAIT = re.compile(rf"(?:retry|again|resets?) (?:in|after) ((?:{_AMOUNT}[ ,]*(?:and )?)+)", re.I)
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_LONGEST_WAIT_SECONDS = 366 * _SECONDS["d"]
_CUT_SHORT = {
    "max_tokens": "The model reached its limit of tokens.",
    "max_turn_requests": "The agent reached its limit of steps, or found itself in a loop.",
    "refusal": "The model declined to go on.",
}


def recognised(troubles: Troubles, code: int | None, text: str) -> Problem | None:
    text = text[:_TEXT_CHARACTERS]
    by_words = code not in (_AUTH_REQUIRED, 401, 402, 429)
    if code == 402 or (by_words and _BILLING.search(text)):
        return Problem(kind="billing", text=text, advice="Add credit with the model's provider, then retry.")
    if code == 429 or (by_words and _LIMITED.search(text)):
        advice = "Retry once the limit lifts, or switch the card's model."
        return Problem(kind="rate-limit", text=text, advice=advice, resets_at=_reset_in(text))
    if not by_words or _LOGGED_OUT.search(text):
        advice = f"Log in to {troubles.title}, or set its provider's key. Then retry."
        return Problem(kind="logged-out", text=text, advice=advice)
    return None


def of_turn(troubles: Troubles, code: int | None, text: str) -> Problem:
    advice = "Retry. If it fails again, check the card's model, your network and the provider's status page."
    return recognised(troubles, code, text) or Problem(
        kind="api", text=text[:_TEXT_CHARACTERS], advice=advice
    )


def of_stop(reason: str | None) -> Problem | None:
    text = _CUT_SHORT.get(reason or "")
    return Problem(kind="api", text=text, advice="Reply to carry on, or start a new card.") if text else None


def _reset_in(text: str) -> str | None:
    wait = _WAIT.search(text)
    if wait is None:
        return None
    seconds = sum(float(amount) * _SECONDS[unit] for amount, unit in re.findall(_AMOUNT, wait[1].lower()))
    moment = datetime.now().astimezone() + timedelta(seconds=min(seconds, _LONGEST_WAIT_SECONDS))
    return moment.isoformat(timespec="seconds")
