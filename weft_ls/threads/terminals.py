"""A command of an agent's own, as a client is to run it in a terminal."""

import shlex

from weft_ls.protocol.adoption import Continuation
from weft_ls.threads.grounds import Environment


def continuation(
    words: list[str], folder: str, base: Environment, wanted: Environment, key_variable: str | None = None
) -> Continuation:
    """The terminal begins with the environment `base`. The line leaves the key in its variable."""
    added = {name: value for name, value in wanted.items() if base.get(name) != value}
    unset = sorted(base.keys() - wanted.keys())
    settings = [
        f'{name}="$(printenv {shlex.quote(key_variable)})"'
        if key_variable and value == wanted.get(key_variable)
        else shlex.quote(f"{name}={value}")
        for name, value in added.items()
    ]
    changes = [*(f"-u {shlex.quote(name)}" for name in unset), *settings]
    line = ["cd", shlex.quote(folder), "&&", *(["env", *changes] if changes else []), shlex.join(words)]
    return Continuation(command=words, folder=folder, environment=added, unset=unset, line=" ".join(line))
