"""What a model's name means, and how an agent's table is read."""

import tomllib

import pytest

from weft_ls.agents.catalog import Catalog, launcher_arguments
from weft_ls.agents.picking import Pick, Picker
from weft_ls.protocol.errors import Misuse
from weft_ls.system.settings import Settings

LOCAL = '[providers.local]\nurl = "http://127.0.0.1:9"\n'
BROKEN = "[agents.broken]\n"
OFFERED = {"claude": ["opus"], "codex": ["gpt-5.5"], "local": ["small", "llama3:8b"]}
ON_LOCAL = Pick("opencode", "small", "local")


def picker(text="", missing=()):
    settings = Settings(**tomllib.loads(text))
    return Picker(
        Catalog([]), settings, lambda service, name: name in OFFERED.get(service, []), missing.__contains__
    )


@pytest.mark.parametrize(
    ("settings", "agent", "model", "current", "meant"),
    [
        ("", None, None, None, Pick("claude")),
        ("", None, "gpt-5.5", None, Pick("codex", "gpt-5.5")),
        ("", None, "unlisted", None, Pick("claude", "unlisted")),
        ("", "goose", "opus", None, Pick("goose", "opus")),
        ("", None, "us.anthropic.x-v1:0", None, Pick("claude", "us.anthropic.x-v1:0")),
        ("", None, "claude:arn:aws:x", None, Pick("claude", "arn:aws:x")),
        ('[agents.codex]\nmodel = "mini"', None, "codex", None, Pick("codex", "mini")),
        ('[agents.codex]\nmodel = "codex"', None, "codex", None, Pick("codex")),
        ('model = "gpt-5.5"', None, None, None, Pick("codex", "gpt-5.5")),
        ('model = "gpt-5.5"\n[agents.claude]\nmodel = "x"', "claude", None, None, Pick("claude", "x")),
        ('model = "codex:gpt-5.5"', None, "unlisted", None, Pick("codex", "unlisted")),
        ('model = "gone:big"', "codex", None, None, Pick("codex")),
        (LOCAL + BROKEN, None, "llama3:8b", None, Pick("goose", "llama3:8b", "local")),
        (f'model = "local:small"\n{LOCAL}', None, "unlisted", None, Pick("goose", "unlisted", "local")),
        (LOCAL, None, "unlisted", ON_LOCAL, Pick("opencode", "unlisted", "local")),
        (LOCAL, "opencode", "unlisted", ON_LOCAL, Pick("opencode", "unlisted", "local")),
        (LOCAL, None, "opus", ON_LOCAL, Pick("claude", "opus")),
        (LOCAL, None, "local:small", Pick("opencode"), ON_LOCAL),
        (LOCAL + 'agent = "goose"', None, "local:x", ON_LOCAL, Pick("opencode", "x", "local")),
    ],
)
def test_what_a_name_means(settings, agent, model, current, meant):
    assert picker(settings).pick(agent, model, current) == meant


def test_a_provider_is_run_by_an_agent_that_is_installed():
    assert picker(LOCAL, missing=["goose"]).pick(None, "local:small") == ON_LOCAL


@pytest.mark.parametrize(
    ("settings", "agent", "model", "said"),
    [
        (LOCAL, None, "locl:small", "no agent or provider locl"),
        ("", None, "Codex:gpt-5.5", "no agent or provider Codex"),
        ('model = "mine:big"', None, None, "The setting `model`.*weft trust"),
        (LOCAL, None, "local", "local:NAME"),
        (LOCAL, "claude", "local:small", "These can: goose, opencode"),
        (LOCAL.replace("local", "gemini"), None, "gemini:pro", "gemini is an agent's name"),
        (BROKEN, "broken", None, "needs a `command`"),
        ('[agents.x]\ncommand = ["x"]\nlike = "clod"', "x", None, "`like` 'clod'"),
        ('[agents.x]\ncommand = ["x"]\nlike = ""', "x", None, "`like` ''"),
        ('[agents.goose]\nlike = "claude"', "goose", None, "takes no `like`"),
    ],
)
def test_a_name_that_cannot_be_placed_goes_to_no_other_service(settings, agent, model, said):
    with pytest.raises(Misuse, match=said):
        picker(settings).pick(agent, model)


def test_subagents_get_only_a_model_of_their_own_service():
    own = picker(f'subagent_model = "gone:x"\n{LOCAL}[agents.opencode]\nsubagent_model = "opencode:mini"')
    assert [own.subagent_model(pick) for pick in (Pick("opencode"), ON_LOCAL)] == ["mini", None]
    assert picker(f'subagent_model = "local:tiny"\n{LOCAL}').subagent_model(ON_LOCAL) == "tiny"


@pytest.mark.parametrize(
    ("name", "command", "run", "launcher"),
    [
        ("opencode", ["/opt/oc"], ("/opt/oc", "acp"), ()),
        ("gemini", ["npx", "gem", "--experimental-acp"], ("npx", "gem", "--experimental-acp"), ("gem",)),
        ("acp", ["mine", "serve"], ("mine", "serve"), ("serve",)),
    ],
)
def test_a_built_in_agent_elsewhere_is_still_made_a_server(name, command, run, launcher):
    kind = Catalog([]).kind(name, Settings(agents={name: {"command": command}}))
    assert (kind.command, launcher_arguments(kind)) == (run, launcher)
