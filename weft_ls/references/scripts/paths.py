"""The files that a script's import may mean: by a relative path, or through `tsconfig.json`."""

import json
import posixpath
from collections.abc import Collection, Iterator
from typing import Any

from weft_ls.references.data_faults import without_comments
from weft_ls.references.files import Read, folders_above, joined

_ENDINGS = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs")
_COMPILED_FROM = {".js": (".ts", ".tsx", ".d.ts"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_CONFIGURATIONS = ("tsconfig.json", "jsconfig.json")
_MOST_EXTENDED = 5


def candidates(importer: str, module: str, read: Read, changed: Collection[str]) -> Iterator[str]:
    """The likeliest first."""
    is_relative = module.partition("/")[0] in (".", "..")
    stems = [joined(posixpath.dirname(importer), module)] if is_relative else _mapped(importer, module, read)
    for stem in stems:
        bare, suffix = posixpath.splitext(stem)
        yield from (bare + ending for ending in _COMPILED_FROM.get(suffix, ()))
        yield stem
        yield from (stem + ending for ending in _ENDINGS)
        yield from (joined(stem, f"index{ending}") for ending in _ENDINGS)


def _mapped(importer: str, module: str, read: Read) -> Iterator[str]:
    nearest = (joined(folder, name) for folder in folders_above(importer) for name in _CONFIGURATIONS)
    chain = list(_options(next((path for path in nearest if read(path) is not None), ""), read))
    bases = [
        joined(folder, url) for folder, options in chain if isinstance(url := options.get("baseUrl"), str)
    ]
    tables = [(folder, table) for folder, options in chain if isinstance(table := options.get("paths"), dict)]
    for folder, table in tables[:1]:
        for pattern in sorted(table, key=len, reverse=True):
            start, star, end = pattern.partition("*")
            matches = module.startswith(start) and module.endswith(end) if star else module == pattern
            if matches and isinstance(table[pattern], list):
                middle = module[len(start) : len(module) - len(end)]
                root = bases[0] if bases else folder
                yield from (joined(root, str(target).replace("*", middle)) for target in table[pattern])
    yield from (joined(base, module) for base in bases[:1])


def _options(path: str, read: Read) -> Iterator[tuple[str, dict[str, Any]]]:
    """The folder and the compiler options of a configuration, then of each that it extends."""
    for _ in range(_MOST_EXTENDED):
        try:
            configuration = json.loads(without_comments(read(path) or ""))
        except ValueError:
            return
        if not isinstance(configuration, dict):
            return
        if isinstance(options := configuration.get("compilerOptions"), dict):
            yield posixpath.dirname(path), options
        if not isinstance(extended := configuration.get("extends"), str):
            return
        path = joined(posixpath.dirname(path), extended.removesuffix(".json") + ".json")
