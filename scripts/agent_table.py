"""The manual's table of what each agent can do, from the drivers of the conformance suite."""

from tests.conformance.driver import ABILITIES, drivers

_OPENING = """\
# What each agent can do

`make generate` writes this page from `tests/conformance`. That suite runs each agent's real program through
the real host, with a scripted model, and asserts every yes below. See also [Agents](agents.md).
"""
_NOT_RUN = """\
## What could not be run

- **Real models.** Each agent's own tools were called as a script dictated. How well a model heeds a
  refusal or a note is not measured.
- **Real logins and limits.** A scripted 401 and 429 stand in for them.
- **puku-cli** and other work-alikes of Claude Code, which could not be had.
- **Other versions** of these agents, other ACP agents, and macOS.
"""


def markdown() -> str:
    agents = drivers()
    rows = [["", *(agent.title for agent in agents)], ["---"] * (len(agents) + 1)]
    rows.append(["Version tested", *(agent.version for agent in agents)])
    for ability, title in ABILITIES.items():
        cells = [f"**No.** {agent.cannot[ability]}" if ability in agent.cannot else "Yes" for agent in agents]
        rows.append([title, *cells])
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"{_OPENING}\n{table}\n{_NOT_RUN}"
