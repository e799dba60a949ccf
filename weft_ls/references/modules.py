"""Follows a route through imports, re-exports, base classes and calls, to what it stands for."""

import functools
from collections.abc import Callable, Collection
from typing import Literal, NamedTuple

from weft_ls.references.dialects import PYTHON, Dialect, dialect_of
from weft_ls.references.files import Read
from weft_ls.references.model import CALL, EXPORT, MODULE, Route, Surface
from weft_ls.references.python import paths as python_paths
from weft_ls.references.reading import surface_of
from weft_ls.references.scripts import paths as script_paths

Name = tuple[str, str]
"""A path, and a dotted name in that file."""


class Found(NamedTuple):
    kind: Literal["file", "module", "class", "instance", "function", "missing", "foreign", "unknown"]
    """A file is seen from inside, a module from outside. What is foreign is none of the project's."""
    path: str = ""
    name: str = ""
    """Of a module, as the file in `importer` spells it."""
    trail: tuple[Name, ...] = ()
    """Each name that was looked up on the way from the route's last step, be it there or not."""
    importer: str = ""
    on_class: bool = False
    """A method that was taken from its class, so that a call passes `self` by hand."""

    def after(self, trail: tuple[Name, ...]) -> "Found":
        return self._replace(trail=trail + self.trail)


_UNKNOWN, _FOREIGN, _MISSING = Found("unknown"), Found("foreign"), Found("missing")


class Modules:
    """One look at a tree: each file is read once. `changed` files that are gone are still looked for."""

    def __init__(self, dialect: Dialect, read: Read, changed: Collection[str]) -> None:
        self._dialect = dialect
        self._read = functools.cache(read)
        self._changed = changed
        self._modules: dict[tuple[str, str], Found] = {}
        self._following: set[Name] = set()

    def surface(self, path: str) -> Surface:
        return surface_of(path, self._read(path) or "")

    def follow(self, path: str, route: Route | None) -> Found:
        if route is None:
            return _UNKNOWN
        found = self._module(path, route.module) if route.module else Found("file", path)
        for step in route.steps:
            found = self._returned(found) if step == CALL else self._member(found, step)
        return found

    def called(self, found: Found) -> Found:
        """What runs when it is called: for a class, its constructor."""
        if found.kind == "module" and self._dialect is not PYTHON:
            found = self._member(found, "default")
        if found.kind != "class":
            return found
        constructor = self._member(found._replace(kind="instance"), self._dialect.constructor)
        return found if constructor.kind == "missing" else constructor.after(found.trail)

    def _module(self, importer: str, name: str) -> Found:
        if (importer, name) not in self._modules:
            paths = python_paths if self._dialect is PYTHON else script_paths
            likely = list(paths.candidates(importer, name, self._read, self._changed))
            path = next((path for path in likely if dialect_of(path) and self._read(path) is not None), "")
            gone = next((path for path in likely if path in self._changed), "")
            # A package without its `__init__.py` can still be imported.
            if path or not gone or gone.endswith("__init__.py"):
                found = Found("module", path, name, importer=importer)
            else:
                found = Found("missing", gone, trail=((gone, MODULE),))
            self._modules[importer, name] = found
        return self._modules[importer, name]

    def _member(self, owner: Found, name: str) -> Found:
        match owner.kind:
            case "file":
                return self._top_level(owner.path, name)
            case "module":
                return self._exported(owner, name)
            case "class" | "instance":
                found = self._inherited(owner, name)
                return found._replace(on_class=owner.kind == "class" and self._takes_self(found))
            case "missing":
                # What was imported from a file that is gone is gone with it.
                return owner if owner.path else _FOREIGN
        return _UNKNOWN if owner.kind == "unknown" else _FOREIGN

    def _exported(self, module: Found, name: str) -> Found:
        found = self._top_level(module.path, self._dialect.export_mark + name) if module.path else _FOREIGN
        if found.kind not in ("missing", "foreign", "unknown"):
            return found
        if self._dialect is not PYTHON:
            return self._through_commonjs(module, name, found)
        inner = self._module(module.importer, module.name + ("" if module.name.endswith(".") else ".") + name)
        # A folder without `__init__.py` has no file, but may hold modules.
        return inner if inner.path or not module.path else found

    def _through_commonjs(self, module: Found, name: str, found: Found) -> Found:
        """A default import of a CommonJS module is the module."""
        is_commonjs = name == "default" and "exports" in (self._read(module.path) or "")
        return module if is_commonjs and module.path else found

    def _top_level(self, path: str, name: str) -> Found:
        if name in self.surface(path).definitions:
            return self._definition(path, name)
        return self._once((path, name), lambda: self._through_stars(path, name), _MISSING)

    def _through_stars(self, path: str, name: str) -> Found:
        surface = self.surface(path)
        trail: tuple[Name, ...] = ((path, name),)
        is_open = surface.open or not surface.sound
        is_passed_on = name.startswith(self._dialect.export_mark) and name != f"{EXPORT}default"
        for star in surface.stars if is_passed_on else ():
            module = self._module(path, star)
            found = self._top_level(module.path, name) if module.kind == "module" and module.path else module
            if found.kind != "missing" and module.path:
                return found.after(trail)
            is_open |= not module.path
            # A star import of a file that is gone is at fault itself, not every name that is missing.
            trail += found.trail if module.kind == "module" else ()
        return (_UNKNOWN if is_open else _MISSING).after(trail)

    def _inherited(self, owner: Found, name: str) -> Found:
        member = f"{owner.name}.{name}"
        if member in self.surface(owner.path).definitions:
            return self._definition(owner.path, member)
        found = self._once((owner.path, member), lambda: self._through_bases(owner, name), _FOREIGN)
        return found.after(((owner.path, member),))

    def _through_bases(self, owner: Found, name: str) -> Found:
        definitions = self.surface(owner.path).definitions
        trail: tuple[Name, ...] = ()
        is_open = f"{owner.name}.__getattr__" in definitions
        for route in definitions[owner.name].bases:
            base = self.follow(owner.path, route)
            found = self._inherited(base, name) if base.kind == "class" else _FOREIGN
            if found.kind not in ("missing", "foreign"):
                return found.after(trail)
            is_open |= found.kind == "foreign"
            trail += found.trail
        return (_FOREIGN if is_open else _MISSING).after(trail)

    def _definition(self, path: str, name: str) -> Found:
        definition, trail = self.surface(path).definitions[name], ((path, name),)
        if definition.kind == "function" or definition.kind == "class":
            return Found(definition.kind, path, name, trail)
        found = self._once((path, name), lambda: self.follow(path, definition.route), _UNKNOWN)
        if definition.kind == "alias":
            return found.after(trail)
        return (_FOREIGN if found.kind == "missing" else found)._replace(trail=trail)

    def _returned(self, callee: Found) -> Found:
        if callee.kind == "module" and self._dialect is not PYTHON:
            callee = self._member(callee, "default")
        if callee.kind == "class":
            return Found("instance", callee.path, callee.name)
        if callee.kind != "function":
            return _UNKNOWN if callee.kind == "unknown" else _FOREIGN
        route = self.surface(callee.path).definitions[callee.name].route
        found = self._once(
            (callee.path, callee.name + CALL), lambda: self.follow(callee.path, route), _UNKNOWN
        )
        return found._replace(trail=())

    def _takes_self(self, found: Found) -> bool:
        return found.kind == "function" and self.surface(found.path).definitions[found.name].takes_self

    def _once(self, name: Name, look: Callable[[], Found], in_a_circle: Found) -> Found:
        if name in self._following:
            return in_a_circle
        self._following.add(name)
        try:
            return look()
        finally:
            self._following.discard(name)
