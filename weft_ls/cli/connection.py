"""A blocking connection to the repository's host, typed by the table of operations."""

import itertools
import socket
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import ValidationError

from weft_ls.protocol import operations
from weft_ls.protocol.base import Model
from weft_ls.protocol.declaring import Operation, Params, Result
from weft_ls.protocol.errors import Misuse, Refused, WeftError
from weft_ls.relay.connect import connect, receive, send

_Received = TypeVar("_Received", bound=Model)
_NOTIFICATIONS = {notification.method: notification.params for notification in operations.NOTIFICATIONS}


class HostGone(Refused):
    def __init__(self) -> None:
        super().__init__(
            "The host went away. `weft board` starts it again and shows where the cards stand; "
            "`weft host logs` may say why."
        )


class Connection:
    """Notifications that arrive during a call are kept, in order, for `next_notification`."""

    def __init__(self, host: socket.socket) -> None:
        self._socket = host
        self._stream = host.makefile("rb")
        self._request_ids = itertools.count(1)
        self._notifications: deque[Model] = deque()

    @classmethod
    def open(cls, folder: Path | None = None, environment: Mapping[str, str] | None = None) -> Self:
        """Start a host if none runs."""
        host = connect(folder or current_folder(), environment=environment)
        if host is None:
            raise HostGone
        return cls(host)

    @classmethod
    def to_running_host(
        cls, folder: Path | None = None, environment: Mapping[str, str] | None = None
    ) -> Self | None:
        host = connect(folder or current_folder(), start=False, environment=environment)
        return None if host is None else cls(host)

    def call(
        self,
        operation: Operation[Params, Result],
        params: Params,
        meanwhile: Callable[[Model], None] | None = None,
    ) -> Result:
        """`meanwhile` takes the notifications that come before the result."""
        request_id = next(self._request_ids)
        request = {"id": request_id, "method": operation.method, "params": params.to_wire()}
        try:
            send(self._socket, request)
        except OSError as error:
            raise HostGone from error
        while True:
            while meanwhile and self._notifications:
                meanwhile(self._notifications.popleft())
            message = self._receive()
            if fault := message.get("error"):
                raise (Misuse if fault["code"] == Misuse.code else Refused)(fault["message"])
            if message.get("id") == request_id:
                return _parse(operation.result, message["result"])

    def next_notification(self) -> Model:
        while not self._notifications:
            self._receive()
        return self._notifications.popleft()

    def give_up_after(self, seconds: float) -> None:
        """From now on, a silence of this length raises `TimeoutError` and spoils the connection."""
        self._socket.settimeout(seconds)

    def close(self) -> None:
        self._stream.close()
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _receive(self) -> dict[str, Any]:
        message = receive(self._stream)
        if message is None:
            raise HostGone
        if params := _NOTIFICATIONS.get(message.get("method", "")):
            self._notifications.append(_parse(params, message["params"]))
        return message


def call_host(operation: Operation[Params, Result], params: Params) -> Result:
    with Connection.open() as host:
        return host.call(operation, params)


def current_folder() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:
        raise Misuse("The current folder no longer exists. Change to the repository first.") from None


def _parse(model: type[_Received], document: object) -> _Received:
    try:
        # A newer host may send more fields.
        return model.model_validate(document, extra="ignore")
    except ValidationError as error:
        raise WeftError(
            "The host answered in a form that this version of Weft does not know. "
            "Upgrade Weft, or run `weft host stop` and try again."
        ) from error
