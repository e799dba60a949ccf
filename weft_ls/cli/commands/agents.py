"""Commands about the agents and their models."""

from weft_ls.board.prose import one_line
from weft_ls.cli.arguments import Json
from weft_ls.cli.connection import call_host
from weft_ls.cli.output import print_json, say
from weft_ls.cli.views.card import COMMAND_STYLE, ENFORCEMENTS
from weft_ls.protocol import agents as a


def models(*words: str, refresh: bool = False, json: Json = False) -> None:
    """List the models of every installed agent; or those that have all these words.

    Args:
        refresh: Ask each agent again.
    """
    listed = call_host(a.MODELS, a.ModelsParams(search=" ".join(words) or None, refresh=refresh))
    if json:
        print_json(listed)
        return
    widest = max((len(model.id) for model in listed.models), default=0)
    for agent in listed.agents:
        own = [model for model in listed.models if model.agent == agent.name]
        if own or agent.problem or not words:
            standing = ENFORCEMENTS[agent.enforcement] if agent.program else f"Not installed. {agent.install}"
            say((agent.title, "bold"), (f"  {standing}" if agent.program or agent.install else "", "dim"))
        if agent.problem:
            say((agent.problem.text, "red"), " ", agent.problem.advice, indent=2)
        for model in own:
            about = (f"  {one_line(model.description)}", "dim") if model.description else ""
            say(
                (f"{model.id:{widest}}", COMMAND_STYLE),
                f"  {one_line(model.title)}",
                about,
                indent=2,
                wrap=False,
            )
            if model.limit:
                say((model.limit.text, "yellow"), indent=4)
    if words and not listed.models:
        say("No model has those words.")


COMMANDS = (models,)
