"""A card whose model does as the test says, one step at a time."""

from tests.support.project import PATIENCE
from weft_ls.demo.model import Pause


class Puppet:
    """Between calls, its model has been asked and has not answered, so the card stays in its turn."""

    def __init__(self, driver, prompt, **params):
        self.driver = driver
        self.project = driver.project
        self._pause = Pause()
        self.id, self.script = self.project.start(prompt, self._pause, agent=driver.name, **params)

    @property
    def card(self):
        return self.project.call("card", card=self.id)

    def begin(self, *steps):
        """Let the model go on, and return at once."""
        held, self._pause = self._pause, Pause()
        self.script.add(*steps, self._pause)
        held.release()

    def wait(self):
        """Until the model is asked what to do next."""
        assert self._pause.reached.wait(PATIENCE), (self.card, self.script.heard[-2000:], self.project.log())
        return self

    def take(self, *steps):
        self.begin(*steps)
        self.wait()

    def begin_edit(self, path, old, new):
        self.begin(*self.driver.look(path), self.driver.edit(path, old, new))

    def edit(self, path, old, new):
        self.begin_edit(path, old, new)
        self.wait()

    def end(self, *steps):
        self.begin_last(*steps)
        return self.rest()

    def begin_last(self, *steps):
        """After these, the model says "Done." to whatever it is asked."""
        self.script.add(*steps)
        self._pause.release()

    def rest(self):
        shown = self.project.wait_for(self.id, lambda card: card["state"] not in ("working", "queued"))
        assert shown["state"] == "finished", shown
        return shown

    def reply(self, text):
        """Begin a new turn. The text is the cue of a new script, so it must differ from all before it."""
        self._pause = Pause()
        self.script = self.project.model.script(text, self._pause)
        self.project.call("reply", card=self.id, text=text)
        return self.wait()

    def answer(self, kind, choice, **more):
        prompt = self.project.wait_for_prompt(self.id)
        assert prompt["kind"] == kind, prompt
        return self.project.call("answer", prompt=prompt["id"], choice=choice, **more)
