"""Reading a file of the work tree, and which files are secret."""

import fnmatch
from pathlib import Path

_SECRET_NAMES = (".env", ".env.*", "*.env", "*.pem", "*.key", "*.p12", "id_rsa", "id_ed25519", ".netrc")
_SAMPLE_ENDINGS = (".example", ".sample", ".template")


def is_secret(path: str) -> bool:
    name = Path(path).name
    return not name.endswith(_SAMPLE_ENDINGS) and any(fnmatch.fnmatch(name, glob) for glob in _SECRET_NAMES)


def read_disk(path: Path) -> bytes | None:
    """None where there is no regular file."""
    try:
        return path.read_bytes() if path.is_file() else None
    except FileNotFoundError:
        return None
