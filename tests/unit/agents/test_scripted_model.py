import http.client
import json

import pytest

from weft_ls.demo.model import Pause, Say, ScriptedModel


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


def post(model, *texts, tools=("Edit",)):
    connection = http.client.HTTPConnection(model.url.removeprefix("http://"))
    messages = [{"role": "user", "content": text} for text in texts]
    body = {"model": "any", "messages": messages, "tools": [{"name": name} for name in tools]}
    connection.request("POST", "/v1/messages", json.dumps(body))
    return connection


def ask(model, *texts, **options):
    return json.load(post(model, *texts, **options).getresponse())["content"][0]["text"]


def test_the_latest_cue_that_the_user_typed_picks_the_script(model):
    model.script("card 1", Say("one"), Say("still one"))
    model.script("card 10", Say("ten"), lambda request: Say(f"{len(request['messages'])} messages"))
    assert ask(model, "card 1", tools=()) == "Done."
    assert ask(model, "card 10") == "ten"
    assert ask(model, "card 1", "<system-reminder>card 10 waits</system-reminder>") == "one"
    assert ask(model, "card 1", "now card 10", "thanks") == "3 messages"
    assert ask(model, "card 10") == "Done."


def test_a_client_that_leaves_during_a_pause_uses_up_no_step(model):
    pause = Pause()
    script = model.script("go", pause, Say("kept"))
    leaving = post(model, "go", "first try")
    script.wait_until_heard("first try")
    leaving.close()
    pause.release()
    assert ask(model, "go") == "kept"
    with pytest.raises(TimeoutError):
        script.wait_until_heard("first try", timeout=0)
