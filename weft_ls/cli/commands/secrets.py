"""Commands about the vault. None takes a value as an argument, and none prints one."""

import contextlib
import getpass
import sys
import termios
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from weft_ls.board.prose import one_line
from weft_ls.cli.arguments import Json
from weft_ls.cli.connection import call_host
from weft_ls.cli.family import Family
from weft_ls.cli.output import agrees, can_prompt, complain, print_json, say, tell
from weft_ls.protocol import limits
from weft_ls.protocol import secrets as p
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.protocol.services import SERVICES, ListServicesParams

Environment = Annotated[
    str | None,
    Parameter(
        name=("--env", "--environment"),
        metavar="NAME",
        help="Such as staging; by default, the one that cards use.",
    ),
]
Grants = Annotated[
    tuple[str, ...],
    Parameter(
        metavar="TO", help="command:TEXT, service:NAME, provider:NAME, mcp:NAME or notify:NAME. Repeatable."
    ),
]

_NOT_AS_ARGUMENT = (
    "A value is never an argument, since your shell's history and `ps` would show it. "
    "Give the name alone, then type the value or pipe it in."
)


def set_(
    name: str,
    /,
    *values: Annotated[str, Parameter(show=False)],
    env: Environment = None,
    grant: Grants = (),
    json: Json = False,
) -> None:
    """Store a secret in the keyring, from a hidden prompt or standard input.

    Args:
        name: The name of the variable in which it is passed on.
    """
    if values or "=" in name:
        raise Misuse(_NOT_AS_ARGUMENT)
    params = p.SetSecretParams(name=name, environment=env, value="", grants=list(grant))
    secret = call_host(p.SET_SECRET, params.model_copy(update={"value": _read_value(name)}))
    if json:
        print_json(secret)
        return
    say(f"Stored {secret.name} in {secret.environment}. {_reach(secret)}")
    _warn_of_unknown_services(grant)
    if secret.source == "variable":
        say(f"WEFT_SECRET_{name} is used in its place until the host stops.")
    if secret.unmasked:
        say("The value is too short, or too common a word, to be masked.")


def list_(*, env: Environment = None, json: Json = False) -> None:
    """List the secrets, with the last four characters of each at most."""
    found = call_host(p.SECRETS, p.SecretsParams(environment=env))
    if json:
        print_json(found)
        return
    widest = max((len(secret.name) for secret in found.secrets), default=0)
    for environment in dict.fromkeys(secret.environment for secret in found.secrets):
        say((environment, "bold"), (" (in use)" if environment == found.environment else "", "dim"))
        for secret in (each for each in found.secrets if each.environment == environment):
            say(f"{secret.name:{widest}}  ", ("…" + (secret.ending or ""), "dim"), _notes(secret), indent=2)
            for grantee in secret.grants:
                say(f"→ {one_line(grantee)}", indent=4)
    if not found.secrets:
        where, flag = (f" in {env}", f" --env {env}") if env else ("", "")
        say(f"No secrets{where}. Try `weft secret set NAME{flag}` or `weft secret import .env{flag}`.")
    if found.problem:
        complain(found.problem)


def rm(name: str, /, *, env: Environment = None, json: Json = False) -> None:
    """Delete a secret and its grants."""
    left = call_host(p.REMOVE_SECRET, p.SecretParams(name=name, environment=env))
    tell(left, json, f"Removed {name} from {env or left.environment}.")


def grant(
    name: str, to: str, /, *, env: Environment = None, revoke: bool = False, json: Json = False
) -> None:
    """Let a command, a service, a provider, an MCP server or a notification target have a secret.

    Args:
        to: command:TEXT (matched exactly), service:NAME, provider:NAME, mcp:NAME or notify:NAME.
        revoke: Take the grant back.
    """
    secret = call_host(p.GRANT_SECRET, p.GrantSecretParams(name=name, to=to, environment=env, revoke=revoke))
    if json:
        print_json(secret)
    else:
        say(f"{secret.name} in {secret.environment}: {_reach(secret)}")
        _warn_of_unknown_services([] if revoke else [to])


def import_(
    file: str = ".env",
    /,
    *,
    env: Environment = None,
    yes: bool = False,
    overwrite: bool = False,
    json: Json = False,
) -> None:
    """Compare a .env file with the vault, then store what is new.

    Args:
        file: By default, .env.
        yes: Store without asking. Off a terminal, nothing is stored without it.
        overwrite: Also store the values that differ from the vault's.
    """
    params = p.ImportSecretsParams(
        path=str(Path(file).absolute()), environment=env, apply=yes, overwrite=overwrite
    )
    found = call_host(p.IMPORT_SECRETS, params)
    if json:
        print_json(found)
        return
    _print_preview(found)
    due = [*found.new, *(found.different if overwrite else ())]
    if due and not yes and can_prompt() and agrees(f"Store {len(due)} in {found.environment}?"):
        found = call_host(p.IMPORT_SECRETS, params.model_copy(update={"apply": True}))
    if found.stored:
        say(f"Stored {len(found.stored)} in {found.environment}. The file is left as it is.")
    else:
        say("Nothing was stored.", " Add --yes to store them." if due else "")
    if found.different and not overwrite:
        say("Add --overwrite to replace those that differ.")


def _warn_of_unknown_services(grantees: Iterable[str]) -> None:
    """The grant stands, since the service may be yet to come."""
    named = {each.removeprefix("service:") for each in grantees if each.startswith("service:")}
    if not named:
        return
    with contextlib.suppress(Misuse, Refused):
        found = call_host(SERVICES, ListServicesParams(everywhere=True))
        for name in sorted(named - {service.name for service in found.services}):
            say(
                ("Warning: ", "bold yellow"),
                f"there is no service {name} yet. `weft service list` shows them.",
            )


def _read_value(name: str) -> str:
    if sys.stdin and sys.stdin.isatty():
        try:
            value = getpass.getpass(f"Value of {name} (hidden): ")
        except EOFError:
            value = ""
        except UnicodeDecodeError:
            raise Misuse("The value is not UTF-8 text. Nothing was stored.") from None
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
        if value.startswith("-----BEGIN"):
            raise Misuse(
                f"The prompt takes one line. Pipe a longer value in: `weft secret set {name} < FILE`."
            )
        return value
    data = sys.stdin.buffer.read(2 * limits.SECRET_BYTES) if sys.stdin else b""
    if len(data) == 2 * limits.SECRET_BYTES:
        raise Misuse(f"The value of {name} is longer than the limit of 16 KiB. Nothing was stored.")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").strip("\n")
    except UnicodeDecodeError:
        raise Misuse("The value is not UTF-8 text. Convert it, or encode it as base64.") from None


def _print_preview(found: p.SecretsImport) -> None:
    groups = {
        "New": found.new,
        "Same": found.same,
        "Different": found.different,
        "Missing from the file": found.missing,
    }
    for title, names in groups.items():
        if names:
            say((f"{title}: ", "bold"), ", ".join(names))
    for warning in found.warnings:
        say(("Warning: ", "bold yellow"), warning)


def _notes(secret: p.Secret) -> str:
    notes = {
        f"from WEFT_SECRET_{secret.name}": secret.source == "variable",
        "no value now": secret.missing,
        "not masked": secret.unmasked,
    }
    return "".join(f"  {note}" for note, applies in notes.items() if applies)


def _reach(secret: p.Secret) -> str:
    if not secret.grants:
        return "It is granted to nothing; see `weft secret grant --help`."
    return f"It is granted to {', '.join(map(one_line, secret.grants))}."


FAMILY = Family("secret", "Keep keys and tokens in the vault.", (set_, list_, rm, import_, grant))
