"""pygls's protocol, fitted to a host that serves many clients over its own wire."""

import functools
from collections.abc import Generator, Iterable
from typing import Any

import cattrs
from lsprotocol import types
from pygls.protocol import LanguageServerProtocol, default_converter

from weft_ls.lsp.calls import COMMANDS
from weft_ls.lsp.wire import Code, Level, Message, Wire, member


class WireProtocol(LanguageServerProtocol):
    """Takes messages that `Wire` has read, and writes through it. `Connection` keeps the lifecycle."""

    wire: Wire
    own_commands: Iterable[str] = ()

    def receive(self, message: Message) -> None:
        if "method" not in message:
            self._receive_response(message)
            return
        method = message["method"]
        if method != types.CANCEL_REQUEST and not self._is_registered(method):
            return
        if ("id" in message) != is_request(method):
            return  # A request sent without an id, which nobody could be given the answer to.
        try:
            structured = self._structure(message)
        except Exception as error:  # noqa: BLE001 - cattrs and lsprotocol's hooks raise all kinds.
            faults = "; ".join(cattrs.transform_error(error)[:3]).replace(" @ $.", " at ")
            text = f"Invalid params for {method}: {faults[:500]}."
            if "id" in message:
                self.wire.fail(message["id"], Code.INVALID_PARAMS, text)
            else:
                self.wire.show(Level.ERROR, f"Weft: {text}")
            return
        self.handle_message(structured)

    def cancel_all(self) -> None:
        for future in list(self._request_futures.values()):
            future.cancel()

    def _register_builtin_features(self) -> None:
        # The others would end the process on `exit`, and keep buffers with lines broken at form feeds.
        self.fm.add_builtin_feature(types.INITIALIZE, self._initialize)

    def _initialize(self, params: types.InitializeParams) -> Generator[Any, Any, types.InitializeResult]:
        result: types.InitializeResult = yield from self.lsp_initialize(params)
        # `Calls` runs these, so that a command and a request cannot behave differently.
        result.capabilities.execute_command_provider = types.ExecuteCommandOptions(
            [*COMMANDS, *self.own_commands]
        )
        result.capabilities.workspace = None
        return result

    def _is_registered(self, method: str) -> bool:
        return method in self.fm.features or method in self.fm.builtin_features

    def _structure(self, message: Message) -> Any:
        kind = types.METHOD_TO_TYPES[message["method"]][0]
        if message["method"] == types.INITIALIZED:
            message = {**message, "params": {}}
        elif message["method"] == types.INITIALIZE and isinstance(message.get("params"), dict):
            capabilities = self._readable_capabilities(member(message, "params", "capabilities"))
            message = {**message, "params": {**message["params"], "capabilities": capabilities}}
        return self._converter.structure(message, kind)

    def _readable_capabilities(self, capabilities: object) -> object:
        """Without those that lsprotocol rejects: an editor newer than it must still be served."""
        if not isinstance(capabilities, dict):
            return {} if capabilities == [] else capabilities
        if self._is_readable(capabilities):
            return capabilities
        return {
            group: {
                name: value for name, value in members.items() if self._is_readable({group: {name: value}})
            }
            for group, members in capabilities.items()
            if isinstance(members, dict)
        }

    def _is_readable(self, capabilities: Message) -> bool:
        try:
            self._converter.structure(capabilities, types.ClientCapabilities)
        except cattrs.BaseValidationError:
            return False
        return True

    def _receive_response(self, message: Message) -> None:
        if isinstance(message.get("id"), str):
            self._handle_response(message["id"])

    def _handle_cancel_notification(self, msg_id: int | str) -> None:
        # Editors cancel requests that were already answered all the time; pygls would log each.
        if msg_id in self._request_futures:
            super()._handle_cancel_notification(msg_id)

    def _send_data(self, data: Any) -> None:
        message = self._converter.unstructure(data)
        if "id" in message and not message.keys() & {"method", "error"}:
            message.setdefault("result", None)
        self.wire.send(message)


def is_request(method: str) -> bool:
    return types.METHOD_TO_TYPES.get(method, (None, None))[1] is not None


@functools.cache
def shared_converter() -> cattrs.Converter:
    """One for all connections, since it compiles a function for each type that it meets."""
    converter: cattrs.Converter = default_converter()  # type: ignore[no-untyped-call]
    # By default a `null` where text belongs becomes the text "None".
    converter.register_structure_hook(str, _require_string)
    return converter


def _require_string(value: object, _: type) -> str:
    if not isinstance(value, str):
        raise TypeError("expected a string")
    return value


# Compiled with the import, which happens off the loop and mostly before any editor has come.
shared_converter().get_structure_hook(types.InitializeRequest)
shared_converter().get_unstructure_hook(types.InitializeResponse)
