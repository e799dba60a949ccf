"""Titles and tags from a cheap model."""

import json

import pytest

from tests.support.project import PATIENCE
from weft_ls.demo.messages_api import INPUT_TOKENS
from weft_ls.demo.model import Fail, Pause, Say, ScriptedModel

NAME = json.dumps({"title": "Fix the total", "tags": ["Cart", "bug fix", "tax", "fourth"]})


def counted(project, card):
    """The card, once it has been charged for its turn and for its name."""
    return project.wait_for(card, lambda shown: shown["usage"]["inputTokens"] == 2 * INPUT_TOKENS)


def test_a_card_is_named_once_and_nothing_of_the_persons_is_overwritten(project):
    project.settings("names = true\nwarm_spare = false")
    project.write("secret.txt", "Not for the namer")
    pause = Pause()
    naming = project.model.aside("total is wrong", Say(NAME))
    project.model.aside("Renamed meanwhile", pause, Say(NAME))
    project.model.aside("Has tags", Say(NAME))
    failing = project.model.aside("Namer fails", Fail(400, "No."))
    unasked = project.model.aside("Has a title")

    titled, _ = project.start("Has a title", title="Mine")
    card, script = project.start("The total is wrong", Say("See @secret.txt now."), Say("Second step."))
    shown = project.wait_for(card, lambda shown: shown["tags"])
    assert (shown["title"], shown["tags"]) == ("Fix the total", ["cart", "bug-fix", "tax"])
    assert counted(project, card)["column"] == "review"
    (request,) = naming.requests
    assert "haiku" in request["model"] and not request.get("tools")
    assert "Not for the namer" not in naming.heard
    assert len(script.requests) == 1
    assert len(list(project.home.glob(".claude/projects/*/*.jsonl"))) == 2

    renamed, _ = project.start("Renamed meanwhile")
    tagged, _ = project.start("Has tags", tags=["mine"])
    formless, _ = project.start("Answered with Done")
    failed, _ = project.start("Namer fails")
    assert pause.reached.wait(PATIENCE)
    project.call("updateCard", card=renamed, title="My own")
    pause.released.set()
    failing.wait_until_heard("Namer fails")
    project.call("reply", card=card, text="More")
    labels = {each: counted(project, each) for each in (renamed, tagged, formless)}
    project.wait_for_item(card, lambda item: item["text"] == "Second step.")
    labels |= {each: project.wait_for_column(each, "review") for each in (failed, titled, card)}
    assert [(shown["title"], shown["tags"]) for shown in labels.values()][:5] == [
        ("My own", []),
        ("Fix the total", ["mine"]),
        ("Answered with Done", []),
        ("Namer fails", []),
        ("Mine", []),
    ]
    assert (len(naming.requests), unasked.requests) == (1, [])


@pytest.mark.slow
def test_a_provider_s_card_stays_with_its_provider_for_its_name_and_in_a_terminal(project):
    project.environment["LOCAL_KEY"] = "not-for-printing"
    with ScriptedModel() as provider:
        settings = (
            'names = true\nwarm_spare = false\nname_model = "claude:haiku"\n'
            f'[providers.local]\nurl = "{provider.url}"\napi = "anthropic"\nkey_variable = "LOCAL_KEY"'
        )
        project.settings(settings)
        usual, own = project.model.aside("Private"), provider.aside("Private", Say(NAME))
        card, usual_turns = project.start("Private", model="local:tiny")
        project.wait_for(card, lambda shown: shown["title"] == "Fix the total")
        assert [request["model"] for request in own.requests] == ["tiny"]

        line = project.weft("terminal", card).stdout.strip()
        there = provider.script("Typed there")
        project.run("sh", "-c", f"{line} -p 'Typed there'", check=True)
        assert "not-for-printing" not in line
        assert there.headers["authorization"] == "Bearer not-for-printing"
        assert (usual.requests, usual_turns.requests) == ([], [])

        project.settings(f'{settings}\nname_model = "haiku"')
        bare = provider.aside("Bare")
        project.start("Bare", model="local:tiny")
        bare.wait_until_heard("Bare", PATIENCE)

        project.settings(f'{settings}\nname_model = "claude:haiku"')
        project.model.aside("Chosen", Say(NAME))
        chosen, _ = project.start("Chosen", model="local:tiny")
        assert project.wait_for(chosen, lambda shown: shown["tags"])["provider"] == "local"
