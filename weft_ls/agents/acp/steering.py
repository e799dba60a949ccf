"""What is to be said to an agent: the person's messages and Weft's notes, in the turn or after it."""

import contextlib
from collections import deque
from collections.abc import Callable

from weft_ls.agents.acp.calls import Frame
from weft_ls.agents.acp.link import Link
from weft_ls.agents.acp.profile import Profile
from weft_ls.agents.acp.session import Session
from weft_ls.board.wording import as_notes
from weft_ls.protocol.agent_events import Noted, Received
from weft_ls.protocol.agent_ports import AgentError, Message
from weft_ls.system.background import Background


class Steering:
    def __init__(self, link: Link, profile: Profile, session: Session, is_open: Callable[[], bool]) -> None:
        self.queue: deque[Message] = deque()
        self._link = link
        self._profile = profile
        self._session = session
        self._is_open = is_open
        self._unheard: deque[Message] = deque()
        self._sending = Background()
        self._acknowledged = Background()

    def blocks(self, message: Message) -> list[Frame]:
        images = [{"type": "image", "mimeType": one.media_type, "data": one.data} for one in message.images]
        if images and not self._session.takes_images:
            self._link.report(Noted("This agent takes no images, so it was sent only the text."))
            images = []
        return [{"type": "text", "text": message.text}, *images] if message.text or not images else images

    def observe(self, update: Frame) -> None:
        for _ in range(min(len(self._unheard), self._profile.steers_heard(update, len(self._unheard)))):
            self.received(self._unheard.popleft())
        self.steer()

    def received(self, message: Message) -> None:
        if message.id:
            self._link.report(Received(message.id))

    def steer(self) -> None:
        """Adds what is queued to the running turn, where the agent allows that. A slash command waits."""
        while self.queue and self._can_steer() and not self.queue[0].text.startswith("/"):
            self._send(self.queue.popleft())

    async def pass_on(self) -> None:
        """Returns once the agent has taken what was sent so far, where it says so."""
        await self._acknowledged.drain()

    async def pass_notes(self) -> None:
        if self._can_steer():
            await self._link.ports.gate.caught_up()
        if self._can_steer() and (notes := self._link.ports.thread.take_notes()):
            self._send(Message("", notes))
        await self.pass_on()

    def with_notes(self, text: str) -> str:
        """An agent that cannot be steered hears notes only along with something else that Weft tells it."""
        notes = None if self._can_steer() else self._link.ports.thread.take_notes()
        return f"{text}\n\n{notes}" if notes else text

    async def explain(self, call: str, refusal: str) -> None:
        """The protocol's rejection carries no reason."""
        message = Message("", as_notes([f"Why your call “{call}” did not run: {refusal}"]))
        if self._can_steer():
            self._send(message)
            await self.pass_on()
        else:
            self.queue.append(message)

    async def conclude(self) -> None:
        """The prompt has ended. What the agent never took up goes back to the head of the queue."""
        await self._sending.drain()
        await self.pass_on()
        while self._unheard:
            self.queue.appendleft(self._unheard.pop())

    async def cancel(self) -> None:
        await self._sending.cancel()
        await self._acknowledged.cancel()

    def _can_steer(self) -> bool:
        return self._is_open() and self._profile.steering([]) is not None

    def _send(self, message: Message) -> None:
        async def send(method: str, params: Frame) -> None:
            # It stays unheard, and is sent again as a prompt of its own.
            with contextlib.suppress(AgentError):
                await self._session.ask(method, params)

        if request := self._profile.steering(self.blocks(message)):
            self._unheard.append(message)
            self._acknowledged.start(self._profile.recorded(message.text))
            (self._sending if request[0] == "session/prompt" else self._acknowledged).start(send(*request))
