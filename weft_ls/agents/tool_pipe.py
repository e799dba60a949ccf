"""Run as a script by an agent: join standard input and output to the socket that is given."""

import contextlib
import os
import socket
import sys
import threading

_STDIN, _STDOUT = 0, 1
_CHUNK_BYTES = 65536


def main(path: str) -> None:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(path)
    except OSError as error:
        sys.exit(f"Weft's tools are gone with the agent that they served: {error.strerror}.")
    threading.Thread(target=_pass_input, args=(connection,), daemon=True).start()
    with contextlib.suppress(OSError), os.fdopen(_STDOUT, "wb") as output:
        while chunk := connection.recv(_CHUNK_BYTES):
            output.write(chunk)
            output.flush()


def _pass_input(connection: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while chunk := os.read(_STDIN, _CHUNK_BYTES):
            connection.sendall(chunk)
        connection.shutdown(socket.SHUT_WR)


if __name__ == "__main__":
    main(sys.argv[1])
