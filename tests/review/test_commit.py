"""Committing one card's lines, with real git."""

import os
import subprocess

import pytest

from weft_ls.authorship import PERSON
from weft_ls.protocol.errors import Refused
from weft_ls.review.hooks import Troubled

APP = "app.py"
TEXT = "from os import getcwd\n" + "".join(
    f"\n\ndef {name}():\n    return {number}\n"
    for number, name in enumerate(["one", "two", "three"], start=1)
)


async def three_authors(bench, text=TEXT, path=APP):
    bench.begin({path: text})
    await bench.edit(1, path, "return 1", "return 'one'")
    await bench.edit(2, path, "return 2", "return 'two'")
    await bench.edit(PERSON, path, "return 3", "return 'mine'")


@pytest.mark.parametrize(
    ("path", "text", "settings"),
    [
        (APP, TEXT, {}),
        ("dépôt/é [1]*.py", "\ufeff" + TEXT.rstrip(), {}),
        (APP, TEXT.replace("\n", "\r\n"), {}),
        (APP, TEXT.replace("\n", "\r\n"), {"core.autocrlf": "true"}),
        (APP, TEXT.replace("\n", "\r\n"), {"core.autocrlf": "input"}),
        (APP, os.fsdecode(("# café\n" + TEXT).encode("latin-1")), {}),
    ],
)
async def test_a_commit_has_one_card_s_lines_and_all_commits_give_the_work_tree(bench, path, text, settings):
    for name, value in settings.items():
        bench.git("config", name, value)
    await three_authors(bench, text, path)
    was, on_disk = bench.at_head(path), bench.read(path)
    patch = await bench.patch(1)

    await bench.commit(1, message="Spell one\n\n# kept\n")
    assert bench.at_head(path) == was.replace("return 1", "return 'one'")
    assert bench.git("log", "-1", "--format=%B").strip() == "Spell one\n\n# kept"
    assert (bench.read(path), bench.git("diff", "--cached")) == (on_disk, "")
    assert [await bench.changes(who) for who in (1, 2)] == [[], ["-    return 2", "+    return 'two'"]]
    bench.git("apply", "--cached", "--check", "--reverse", text=patch)
    await bench.commit(2)
    assert bench.git("diff", "--numstat").split()[:2] == ["1", "1"]
    assert await bench.changes(PERSON) == ["-    return 3", "+    return 'mine'"]


async def test_a_file_committed_with_crlf_keeps_it_under_autocrlf(bench):
    await three_authors(bench, TEXT.replace("\n", "\r\n"))
    bench.git("config", "core.autocrlf", "true")
    await bench.commit(1)
    assert bench.git("show", "--numstat", "--format=").split() == ["1", "1", APP]


async def test_staged_work_stays_staged_and_the_next_commit_reverts_nothing(bench):
    bench.begin({APP: TEXT, "other.txt": "a\n"})
    await bench.edit(PERSON, APP, "return 3", "return 'staged'")
    await bench.write(PERSON, "other.txt", "staged\n")
    bench.git("add", "--all")
    await bench.edit(PERSON, APP, "return 2", "return 'unstaged'")
    await bench.edit(1, APP, "return 1", "return 'one'")
    await bench.commit(1)
    assert bench.at_head(APP) == TEXT.replace("return 1", "return 'one'")
    bench.git("commit", "--message", "Mine")
    assert bench.at_head(APP) == TEXT.replace("return 1", "return 'one'").replace(
        "return 3", "return 'staged'"
    )
    assert (bench.at_head("other.txt"), "unstaged" in bench.read(APP)) == ("staged\n", True)


async def test_new_deleted_renamed_empty_and_binary_files_and_modes(bench):
    bench.begin({"gone.txt": "gone\n", "old.py": TEXT, "logo.png": b"\0old", "run.sh": "true\n"})
    files = {"gone.txt": None, "old.py": None, "new.py": TEXT, "logo.png": b"\0new", "pkg/__init__.py": ""}
    for path, content in files.items():
        await bench.write(1, path, content)
    await bench.write(1, "run.sh", "true\n", mode=0o755)
    await bench.write(1, "tool.sh", "false\n", mode=0o755)
    patch, before = await bench.patch(1), bench.git("status", "--short")

    await bench.undo(1)
    assert bench.git("status", "--short") == ""
    assert not (bench.folder / "pkg").exists()
    bench.git("apply", "--check", text=patch)
    await bench.redo(1)
    assert bench.git("status", "--short") == before
    await bench.commit(1)
    assert bench.git("status", "--short") == ""
    summary = bench.git("show", "--summary", "--format=")
    assert "rename old.py => new.py" in summary and "100644 => 100755 run.sh" in summary
    assert "create mode 100755 tool.sh" in summary


async def test_with_no_commits_yet_and_on_a_detached_head(bench):
    await bench.write(1, APP, TEXT)
    await bench.write(2, "two.txt", "two\n")
    await bench.commit(1)
    assert bench.git("ls-tree", "--name-only", "main") == f"{APP}\n"
    bench.git("switch", "--detach")
    await bench.commit(2)
    assert bench.git("rev-parse", "HEAD~") == bench.git("rev-parse", "main")
    assert bench.git("status", "--short") == ""


@pytest.mark.parametrize("first", [1, 2])
async def test_neighbouring_imports_and_definitions_separate(bench, first):
    bench.begin({APP: TEXT})
    await bench.edit(1, APP, "getcwd", "getcwd, sep")
    await bench.edit(2, APP, "getcwd, sep", "getcwd, sep, walk")
    await bench.edit(1, APP, "return 3\n", "return 3\n\n\ndef by_one():\n    return None\n")
    await bench.write(2, APP, bench.read(APP) + "\n\ndef by_two():\n    return None\n")
    await bench.commit(first)
    name, function = {1: ("sep", "by_one"), 2: ("walk", "by_two")}[first]
    assert (
        bench.at_head(APP)
        == TEXT.replace("getcwd", f"getcwd, {name}") + f"\n\ndef {function}():\n    return None\n"
    )
    assert [await bench.changes(who) for who in (first, "unknown")] == [[], []]
    await bench.commit(3 - first)
    assert bench.git("status", "--short") == ""


@pytest.mark.parametrize(
    ("old", "new"),
    [("return 'one'", "return 'uno'"), ("    return None\n", "    print()\n    return None\n")],
    ids=["on its line", "in its new function"],
)
async def test_lines_that_rest_on_another_s_are_refused_unless_those_go_too(bench, old, new):
    await three_authors(bench)
    await bench.write(1, APP, bench.read(APP) + "\n\ndef four():\n    return None\n")
    await bench.edit(3, APP, old, new)
    with pytest.raises(Troubled, match=r"rests on uncommitted lines by #1 One.*weft commit 1 3"):
        await bench.commit(3)
    with pytest.raises(Refused, match="#3 Three has since changed"):
        await bench.undo(1)
    assert bench.git("rev-list", "--count", "HEAD") == "1\n"
    committed = await bench.commit(3, with_tangled=True)
    assert "includes lines by #1 One" in committed.notes[0]
    assert new in bench.at_head(APP) and "'two'" not in bench.at_head(APP)


async def test_a_card_that_was_written_over_commits_its_own_version(bench):
    await three_authors(bench)
    await bench.edit(3, APP, "return 'one'", "return 'uno'")
    await bench.commit(1)
    assert bench.at_head(APP) == TEXT.replace("return 1", "return 'one'")
    assert await bench.changes(3) == ["-    return 'one'", "+    return 'uno'"]


async def test_a_line_that_the_person_deleted_is_not_committed(bench):
    bench.begin({APP: TEXT})
    await bench.edit(1, APP, "    return 1", "    good()\n    bad()\n    return 1")
    await bench.edit(PERSON, APP, "    bad()\n", "")
    await bench.commit(1)
    assert bench.git("status", "--short") == ""


@pytest.mark.parametrize("ending", ["git add app.py", "exit $mended"], ids=["stages", "refuses once"])
async def test_a_hook_that_reformats_sees_only_the_card_s_lines(bench, ending):
    await three_authors(bench)
    mend = """mended=$(grep -c "'" app.py); sed "s/'/\\"/g" app.py > .git/mended; cat .git/mended > app.py"""
    bench.hook("pre-commit", f"{mend}; {ending}")
    bench.hook("commit-msg", 'printf "\\nOn: %s\\n" "$(git branch --show-current)" >> "$1"')
    bench.hook("post-commit", "git log -1 --format=%s > .git/told")
    await bench.commit(1)
    assert bench.at_head(APP) == TEXT.replace("return 1", 'return "one"')
    assert bench.git("log", "-1", "--format=%B").strip() == "One\n\nOn: main"
    assert bench.read(".git/told") == "One\n"
    assert 'return "one"' in bench.read(APP) and "return 'two'" in bench.read(APP)
    assert [await bench.changes(who) for who in (1, 2)] == [[], ["-    return 2", "+    return 'two'"]]


async def test_a_commit_that_arrives_meanwhile_is_never_reverted(bench):
    await three_authors(bench)
    arrive = "echo theirs > theirs.txt && git add theirs.txt && git commit -qnm Theirs"
    bench.hook("pre-commit", f"cd '{bench.folder}' && {{ test -e theirs.txt || {{ {arrive}; }}; }}")
    await bench.commit(1)
    assert bench.git("log", "--format=%s").split() == ["One", "Theirs", "Begin"]
    assert (bench.at_head("theirs.txt"), bench.git("diff", "--cached")) == ("theirs\n", "")


async def test_filters_and_signing_apply(bench):
    key = bench.folder.parent / "key"
    subprocess.run(
        ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True, env=bench.environment
    )
    rot13 = "tr a-zA-Z n-za-mN-ZA-M"
    bench.git("config", "filter.rot.clean", rot13)
    bench.git("config", "filter.rot.smudge", rot13)
    (bench.folder / ".gitattributes").write_text("*.py filter=rot\n")
    await three_authors(bench)
    for name, value in {"gpg.format": "ssh", "user.signingKey": key, "commit.gpgSign": "true"}.items():
        bench.git("config", name, str(value))
    await bench.commit(1)
    assert "erghea 'bar'" in bench.at_head(APP) and "erghea 2" in bench.at_head(APP)
    assert "BEGIN SSH SIGNATURE" in bench.git("cat-file", "commit", "HEAD")


async def test_during_a_merge_it_refuses(bench):
    await three_authors(bench)
    other = bench.git("commit-tree", "-p", "HEAD", "-m", "Other", "HEAD^{tree}").strip()
    bench.git("merge", "--no-ff", "--no-commit", other)
    with pytest.raises(Refused, match="A merge is under way"):
        await bench.commit(1)


async def test_a_check_sees_head_and_the_card_alone_with_the_installed_packages(bench):
    (bench.folder / ".gitignore").write_text("node_modules/\n")
    await three_authors(bench)
    (bench.folder / "node_modules/left").mkdir(parents=True)
    (bench.folder / "untracked").touch()
    alone = """grep -q "'one'" app.py && ! grep -q "'two'" app.py"""
    alone += " && test ! -e untracked -a -d node_modules/left"
    with pytest.raises(Troubled, match="two is wrong"):
        await bench.commit(2, check=f"{alone} || {{ echo two is wrong; exit 1; }}")
    await bench.commit(1, check=alone)
    assert (bench.folder / "node_modules/left").is_dir()
    assert bench.git("log", "--format=%s").split() == ["One", "Begin"]


async def test_the_ledger_is_pruned_after_a_commit_and_still_knows_the_lines_if_it_is_reset(bench):
    bench.begin({APP: TEXT})
    for number in range(1, 30):
        await bench.edit(1, APP, f"one():\n    return {number}\n", f"one():\n    return {number + 1}\n")
    await bench.edit(2, APP, "three():\n    return 3", "three():\n    return 'three'")
    await bench.commit(1, 2)
    counts = [
        bench.workspace.store.value(f"SELECT count(*) FROM {table}") for table in ("versions", "contents")
    ]
    assert counts == [3, 3]
    bench.git("reset", "HEAD~")
    assert await bench.changes(1) == ["-    return 1", "+    return 30"]
