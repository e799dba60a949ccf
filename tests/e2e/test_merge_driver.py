"""Real git, merging by symbol through the driver."""

import json
import sys

import pytest

from tests.support.project import CART, CART_TEXT

ODD = "-it's $(a) né.py"
LATIN = b"# caf\xe9\r\nimport a\r\n\r\n\r\ndef f():\r\n    return '\xe9'\r\n"


def diverge(project, files):
    """Commit each file's base, then theirs on the branch `side`, then ours on `main`."""
    for version, switch in ((0, ("-c", "side")), (2, ("main",)), (1, ())):
        for name, texts in files.items():
            project.write(name, texts[version])
        project.commit(f"Version {version}")
        if switch:
            project.git("switch", "--quiet", *switch)


def cart(module, function):
    return CART_TEXT.replace("TAX", f"import {module}\n\nTAX", 1) + f"\n\ndef {function}():\n    pass\n"


def test_merge_and_rebase_go_through_between_install_and_remove(project):
    latin = [LATIN.replace(b"import a", names) for names in (b"import a", b"import a, b", b"import a, c")]
    project.write(".gitattributes", "log.py merge=union\n")
    log = "a()\n", "a()\nb()\n", "a()\nc()\n"
    diverge(project, {CART: (CART_TEXT, cart("os", "one"), cart("re", "two")), ODD: latin, "log.py": log})
    settings = project.read(".git/config")
    assert project.weft("merge-driver", "--install").returncode == 0
    assert json.loads(project.weft("merge-driver", "--install", "--json").stdout) == {"installed": True}
    assert project.git("status", "--porcelain") == ""

    for command in ("merge", "rebase"):
        project.git(command, "side")
        first, second = ("one", "two") if command == "merge" else ("two", "one")
        assert project.read() == cart("os\nimport re", first) + f"\n\ndef {second}():\n    pass\n"
        assert project.path(ODD).read_bytes() == LATIN.replace(b"import a", b"import a, b, c")
        assert sorted(project.read("log.py").split()) == ["a()", "b()", "c()"]
        project.git("reset", "--hard", "ORIG_HEAD")
    assert project.weft("host", "status").returncode == 1

    for _ in range(2):
        assert project.weft("merge-driver", "--remove").returncode == 0
    assert project.read(".git/config") == settings
    assert project.run("git", "merge", "side").returncode == 1


def test_only_real_conflicts_are_marked(project):
    ours = cart("os", "one").replace("len(self.items)", "1")
    theirs = cart("re", "two").replace("len(self.items)", "2")
    middle = "A = 1\nB = 1\n"
    files = {
        CART: (CART_TEXT, ours, theirs),
        "twice.py": (middle, "X = 1\n" + middle, middle + "X = 2\n"),
        "notes.txt": ("a\n", "b\n", "c\n"),
        "image.bin": (b"\0a", b"\0b", b"\0c"),
    }
    project.write(".gitattributes", "twice.py conflict-marker-size=9\n")
    diverge(project, files)
    project.weft("merge-driver", "--install", check=True)
    done = project.run("git", "merge", "side")

    assert f"weft: {CART} conflicts in Cart.count" in done.stderr
    assert set(project.git("diff", "--name-only", "--diff-filter=U").split()) == set(files)
    markers = "<<<<<<< ours\n        return 1\n{}=======\n        return 2\n>>>>>>> theirs\n"
    merged = cart("os\nimport re", "one") + "\n\ndef two():\n    pass\n"
    line = "        return len(self.items)\n"
    assert project.read() == merged.replace(line, markers.format(""))
    assert project.read("twice.py") == "<<<<<<<<< ours\nX = 1\n=========\nX = 2\n>>>>>>>>> theirs\n" + middle
    assert project.read("notes.txt") == "<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs\n"
    assert project.read("image.bin") == "\0b"

    project.git("merge", "--abort")
    project.run("git", "-c", "merge.conflictStyle=diff3", "merge", "side")
    assert project.read() == merged.replace(line, markers.format(f"||||||| base\n{line}"))

    # With Weft gone, git's own merge leaves its markers, and never our side alone.
    project.git("merge", "--abort")
    command = project.git("config", "merge.weft.driver").replace("/weft merge-driver", "/gone merge-driver")
    project.run("git", "-c", f"merge.weft.driver={command.strip()}", "merge", "side")
    assert project.read().count("<<<<<<< ours") > 1
    assert project.read("twice.py") == "X = 1\n" + middle + "X = 2\n"


@pytest.mark.slow
def test_misuse_is_explained_and_changes_nothing(project):
    for words, complaint in (
        ((), "BASE OURS THEIRS"),
        (("--install", "--remove"), "BASE OURS THEIRS"),
        ((CART, CART, "missing", CART), "Cannot read"),
        ((CART, CART, CART, CART, "wide"), "from 1 to 999"),
    ):
        done = project.weft("merge-driver", *words)
        assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr
    assert project.read() == CART_TEXT
    assert "not in a git repository" in project.weft("merge-driver", "--install", cwd=project.home).stderr
    project.git("config", "merge.default", "union")
    assert "already 'union'" in project.weft("merge-driver", "--install").stderr
    project.weft("merge-driver", "--remove", check=True)
    assert project.git("config", "merge.default") == "union\n"


def test_git_s_call_imports_nothing_heavy(project):
    for name, text in (
        ("base", "import a\n"),
        ("ours", "import a\nimport b\n"),
        ("theirs", "import a\nimport c\n"),
    ):
        project.write(name, text)
    words = "merge-driver", "base", "ours", "theirs", "a.py"
    done = project.run(
        sys.executable, "-X", "importtime", "-c", "from weft_ls.cli.main import main; main()", *words
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert project.read("ours") == "import a\nimport b\nimport c\n"
    assert "weft_ls.symbols" in imported
    assert not imported & {"pydantic", "cyclopts", "rich", "libcst", "asyncio"}
