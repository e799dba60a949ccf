"""The manual's table of what each agent can do, from the drivers of the conformance suite."""

from tests.conformance.driver import ABILITIES, drivers

_OPENING = """\
# What each agent can do

`make generate` writes this page from `tests/conformance`. That suite runs each agent's real program through
the real host, with a scripted model, and asserts every yes below. See also [Agents](agents.md).
"""
_NOT_RUN = "[What has been tested](tested.md) says what a scripted model cannot show.\n"


def markdown() -> str:
    agents = drivers()
    rows = [["", *(agent.title for agent in agents)], ["---"] * (len(agents) + 1)]
    rows.append(["Version tested", *(agent.version for agent in agents)])
    for ability, title in ABILITIES.items():
        cells = [f"**No.** {agent.cannot[ability]}" if ability in agent.cannot else "Yes" for agent in agents]
        rows.append([title, *cells])
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"{_OPENING}\n{table}\n{_NOT_RUN}"
