"""A command's evident effects."""

import posixpath
import random
from pathlib import Path, PurePosixPath

import pytest

from weft_ls.shell import effects_of

FILES = ["a.py", "b.py", "x y.py", "fix.diff", "src/c.py", "src/d.py", "src/e.md", ".git"]
GIT_SETTINGS = {
    "alias.co": "checkout",
    "alias.undo": "co --",
    "alias.lg": "log --format='%h %s'",
    "alias.nuke": "!git reset --hard && git clean -fd",
    "alias.save": '!f() { git commit -am "$1"; }; f',
    "alias.zap": "!rm",
    "alias.loop": "loop",
    "alias.again": "!git again",
    "alias.broken": "reset '--hard",
    "alias.status": "reset --hard",
}
CASES = [
    line.replace("⏎", "\n").split(" =>")
    for line in Path(__file__).with_name("cases.txt").read_text().splitlines()
    if line and not line.startswith("#")
]


class Disk:
    home = "/home"

    def is_folder(self, path):
        return path in ("/p", "/p/src", "/p/docs")

    def exists(self, path):
        return self.is_folder(path) or path.removeprefix("/p/") in FILES

    def matches(self, pattern, folder):
        paths = [PurePosixPath("/p", name) for name in FILES]
        return [posixpath.relpath(path, folder) for path in paths if path.match(f"{folder}/{pattern}")]

    def text(self, path):
        return "--- a/src/c.py\t1970\n+++ b/src/c.py\n@@ -1 +1 @@\n" if path == "/p/fix.diff" else None

    def git_setting(self, name, folder):
        return GIT_SETTINGS.get(name)


def short(path):
    return "." if path == "/p" else path.removeprefix("/p/")


def described(effects):
    for target in effects.targets:
        named = "" if target.named == "*" else f" ({target.named})"
        source = f" (from {short(target.source)})" if target.source else ""
        yield f"{target.manner} {short(target.path)}{named}{source}"
    for sweep in effects.sweeps:
        yield f"sweep {short(sweep.folder)} with {sweep.command}"
    for reach in effects.reaches:
        words = [reach.verb, "+".join(sorted(reach.kinds)), *reach.pathspecs]
        words += ["unless it is a revision"] * bool(reach.unless_revision)
        words += [f"in {short(reach.folder)}"] * (reach.folder != "/p")
        yield f"drop {reach.stashes}" if reach.stashes else " ".join(words)
    yield from (f"unstash {entry}" for entry in effects.unstashes)
    yield from ["shuffles"] * effects.shuffles + ["switches"] * effects.switches + ["?"] * effects.opaque


@pytest.mark.parametrize(("command", "expected"), CASES, ids=[command[:50] for command, _ in CASES])
def test_effects(command, expected):
    effects = effects_of(command, "/p", Disk())
    assert ", ".join(described(effects)) == expected.strip()
    assert effects.read_only == (not expected)


@pytest.mark.parametrize(
    "command",
    [
        "(" * 3000 + "x" + ")" * 3000,
        " && ".join(["x"] * 3000),
        "rm " + "{a,b}" * 40,
        "for a in {1..999}; do for b in {1..999}; do for c in {1..999}; do :; done; done; done",
        "e='eval $e'; eval $e",
        "a=aaaaaaaa; " + 'a="$a$a$a$a"; ' * 40 + "rm $a",
    ],
    ids=range(6),
)
def test_a_command_too_large_to_follow_is_opaque(command):
    assert not effects_of(command, "/p", Disk()).read_only


def test_any_text_is_read_without_an_error():
    chance = random.Random(1)
    words = [word for command, _ in CASES for word in command.split(" ")] + ["\0", "\ud800", "''", "-"]
    for _ in range(3000):
        command = chance.choice(CASES)[0].split(" ")
        for _ in range(chance.randrange(1, 4)):
            at = chance.randrange(len(command) + 1)
            command[at : at + chance.randrange(4)] = chance.choices(words, k=chance.randrange(2))
        for target in effects_of(" ".join(command), "/p", Disk()).targets:
            assert target.path.startswith("/")
            assert "\0" not in target.path
