"""Reading a file of the work tree, and which files are secret."""

import fnmatch
import re
from pathlib import Path

_SECRET_NAMES = (".env", ".env.*", "*.env", "*.pem", "*.key", "*.p12", "id_rsa", "id_ed25519", ".netrc")
_SECRET = re.compile("|".join(map(fnmatch.translate, _SECRET_NAMES)))
_SAMPLE_ENDINGS = (".example", ".sample", ".template")


def is_secret(path: str) -> bool:
    name = path.rpartition("/")[2]
    return not name.endswith(_SAMPLE_ENDINGS) and _SECRET.match(name) is not None


def read_disk(path: Path) -> bytes | None:
    """None where there is no regular file."""
    try:
        return path.read_bytes() if path.is_file() else None
    except FileNotFoundError:
        return None
