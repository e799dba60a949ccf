"""The files that a Python import may mean. No project's `sys.path` is known, so the usual ones are tried."""

import posixpath
import sys
from collections.abc import Collection, Iterator

from weft_ls.references.files import Read, folders_above, joined

_SOURCE_FOLDERS = ("src", "lib")
_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


def candidates(importer: str, module: str, read: Read, changed: Collection[str]) -> Iterator[str]:
    """The likeliest first. Last come the packages of the `changed` files, which may be installed."""
    name = module.lstrip(".")
    if dots := len(module) - len(name):
        stem = joined(posixpath.dirname(importer), *[".."] * (dots - 1), *name.split("."))
        yield from (f"{stem}{ending}".lstrip("/") for ending in (_ENDINGS if name else _ENDINGS[::2]))
        return
    roots = [
        joined(folder, inner)
        for folder in folders_above(importer)
        if not folder or not _is_package(folder, read)
        for inner in ("", *_SOURCE_FOLDERS)
    ]
    if name.partition(".")[0] not in sys.stdlib_module_names:
        roots += [root for path in sorted(changed) for root in _installed_from(path, read)]
    for root in dict.fromkeys(roots):
        yield from (joined(root, *name.split(".")) + ending for ending in _ENDINGS)


def _installed_from(path: str, read: Read) -> Iterator[str]:
    inside = ""
    for folder in folders_above(path):
        is_above_package = inside and _is_package(inside, read) and not _is_package(folder, read)
        if is_above_package or posixpath.basename(folder) == "src":
            yield folder
        inside = folder


def _is_package(folder: str, read: Read) -> bool:
    return read(joined(folder, "__init__.py")) is not None
