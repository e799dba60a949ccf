"""The shell commands that are running, as candidates for changes that nothing else explains."""

from weft_ls.authorship import Version
from weft_ls.claims import File


class RunningCommands:
    def author_of(self, file: File) -> tuple[str, int | None] | None:
        """The holder and turn to which an unexplained change of the file is put down, as inferred."""
        return None

    def entered(self, file: File, before: bytes | None, version: Version) -> None:
        """The ledger has entered a change that it put down to a command."""
