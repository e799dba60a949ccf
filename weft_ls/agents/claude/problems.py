"""Why an agent failed, and what the person can do about it."""

import contextlib
from datetime import datetime, tzinfo

from weft_ls.agents.claude.frames import Frame
from weft_ls.agents.troubles import Troubles
from weft_ls.board.resets import read_reset
from weft_ls.protocol.cards import Problem

TROUBLES = Troubles("Claude Code", "claude")

_TEXT_CHARACTERS = 2000
_ACCOUNT_LIMITS = ("five_hour", "seven_day")
_KINDS_BY_STATUS = {401: "authentication_failed", 402: "billing_error", 429: "rate_limit"}


class TurnFailure:
    """Gathers a turn's signs of failure, which come in separate frames."""

    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone
        self._error: str | None = None
        self._limit: Frame = {}

    def observe(self, frame: Frame) -> None:
        match frame:
            case {"type": "assistant", "error": str(error)} if not frame.get("parent_tool_use_id"):
                self._error = error
            case {"type": "rate_limit_event", "rate_limit_info": dict(limit)}:
                self._limit = limit if limit.get("status") == "rejected" else {}

    def conclude(self, result: Frame) -> Problem | None:
        error, self._error = self._error, None
        if not result.get("is_error") or str(result.get("terminal_reason")).startswith("aborted"):
            return None
        text = result.get("result") or "; ".join(result.get("errors") or []) or "The turn failed."
        text = text[:_TEXT_CHARACTERS]
        match _KINDS_BY_STATUS.get(result.get("api_error_status") or 0, error):
            case "authentication_failed":
                advice = (
                    "Run `claude` in a terminal and log in with /login, or set ANTHROPIC_API_KEY. Then retry."
                )
                return Problem(kind="logged-out", text=text, advice=advice)
            case "billing_error":
                advice = "Add credit or change the plan of your Claude account, then retry."
                return Problem(kind="billing", text=text, advice=advice)
            case "rate_limit":
                return self._rate_limit(text, self._limit)
            case "invalid_request" | "model_not_found":
                advice = (
                    "Check the card's model. If the thread has grown too long, reply /compact. Then retry."
                )
                return Problem(kind="api", text=text, advice=advice)
        advice = "Retry. If it fails again, check your network and the provider's status page."
        return Problem(kind="api", text=text, advice=advice)

    def _rate_limit(self, text: str, limit: Frame) -> Problem:
        """Only a subscription's reset is passed on. A short `retry-after` is sat out, a long one lost."""
        reset = read_reset(text, datetime.now(self._zone))
        with contextlib.suppress(KeyError, TypeError, ValueError, OverflowError, OSError):
            reset = datetime.fromtimestamp(limit["resetsAt"], self._zone)
        if reset is None:
            advice = "Wait a little and retry, or run fewer cards at once."
            return Problem(kind="rate-limit", text=text, advice=advice)
        return Problem(
            kind="rate-limit",
            text=text,
            advice="Continue the card then, or change its model.",
            resets_at=reset.isoformat(timespec="seconds"),
            all_models=limit.get("rateLimitType") in _ACCOUNT_LIMITS or None,
        )


def missing_program(program: str) -> Problem:
    advice = "Correct the agent's program in Weft's settings, or reinstall weft-ls. `weft doctor` checks it."
    return Problem(kind="setup", text=f"There is no program to run at {program}.", advice=advice)
