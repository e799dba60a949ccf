"""Reading a file of the work tree, and which files are secret."""

import fnmatch
import re
from pathlib import Path

from weft_ls.claims import File
from weft_ls.system.links import read_link

_SECRET_NAMES = (".env", ".env.*", "*.env", "*.pem", "*.key", "*.p12", "id_rsa", "id_ed25519", ".netrc")
_SECRET = re.compile("|".join(map(fnmatch.translate, _SECRET_NAMES)))
_SAMPLE_ENDINGS = (".example", ".sample", ".template")


def is_secret(path: str) -> bool:
    name = path.rpartition("/")[2]
    return not name.endswith(_SAMPLE_ENDINGS) and _SECRET.match(name) is not None


def read_entry(file: File) -> bytes | None:
    """As git sees it: a link is its own content, and nothing is behind one."""
    if is_behind_link(file):
        return None
    location = file.location
    return read_link(location) or read_disk(location)


def is_behind_link(file: File) -> bool:
    """The ledger names files by their real paths, so a folder above this one has become a link."""
    folder = file.path
    while folder := folder.rpartition("/")[0]:
        if Path(file.tree, folder).is_symlink():
            return True
    return False


def read_disk(path: Path) -> bytes | None:
    """None where there is no regular file."""
    try:
        return path.read_bytes() if path.is_file() else None
    except FileNotFoundError:
        return None
