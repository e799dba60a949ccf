"""One conversation's steps, and the record of what it was asked."""

import threading
from collections import deque
from collections.abc import Callable, Mapping

from weft_ls.demo.steps import Pause, RequestBody, Response, Say, Step


class Script:
    """Safe to use from any thread. When its steps run out it says "Done."."""

    def __init__(self, cue: str, *steps: Step) -> None:
        self.cue = cue
        self.requests: list[RequestBody] = []
        self.heard = ""
        """All that the latest request held, other than the model's own words."""
        self.headers: Mapping[str, str] = {}
        """The latest request's, with their names in lower case."""
        self._steps = deque(steps)
        self._changed = threading.Condition()

    def add(self, *steps: Step) -> None:
        with self._changed:
            self._steps.extend(steps)

    def wait_until_heard(self, text: str, timeout: float = 30.0) -> None:
        """Blocks, so call it off an event loop. Raises `TimeoutError`."""
        with self._changed:
            if not self._changed.wait_for(lambda: text in self.heard, timeout):
                raise TimeoutError(f"{self.cue!r} never heard {text!r}. It last heard: {self.heard[-2000:]}")

    def respond(
        self, request: RequestBody, heard: str, headers: Mapping[str, str], hung_up: Callable[[], bool]
    ) -> Response | None:
        """None if the client left during a pause, which then awaits the next request."""
        with self._changed:
            self.heard, self.headers = heard, headers
            self.requests.append(request)
            self._changed.notify_all()
        while True:
            step = self._take()
            if callable(step):
                outcome = step(request)
                with self._changed:
                    self._steps.appendleft(outcome)
            elif isinstance(step, Pause):
                if not step.hold(hung_up):
                    return None
            else:
                return step

    def _take(self) -> Step:
        with self._changed:
            if not self._steps:
                return Say("Done.")
            step = self._steps[0]
            if isinstance(step, Pause) and not step.released.is_set():
                return step
            return self._steps.popleft()
