import pytest

from weft_ls.agents.read_only import files_read, only_reads


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "secret").write_text("")
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "a b.py").write_text("")
    (tmp_path / "project" / "link").symlink_to(tmp_path / "secret")
    return str(tmp_path / "project")


@pytest.mark.parametrize(
    "command",
    [
        "sed -n '1,200p' 'a b.py'",
        r'rg -n "total\(|/api/" . 2>/dev/null | head -20',
        "pwd && ls -la; git status --short\ngit diff",
        "find . -name '*.py'",
    ],
)
def test_looking_around_needs_no_permission(folder, command):
    assert only_reads(command, folder, folder)


@pytest.mark.parametrize(
    "command",
    [
        "",
        "cat x > y",
        "cat x 2>/dev/nullx",
        "cat $(touch y)",
        'echo "`touch y`"',
        "ls & touch y",
        "ls\ntouch y",
        "PATH=. ls",
        "./ls",
        "cat *",
        "cat ~/secret",
        "cat ../secret",
        "cat link",
        "grep -f../secret .",
        "grep --file=../secret .",
        "sed -n '1p;w y' x",
        "sed -n 1p -i x",
        "find . -delete",
        "rg --pre=sh x",
        "git diff --output=y",
        "git -c core.pager=sh log",
        "git push",
        "cat 'unclosed",
    ],
)
def test_anything_else_does(folder, command):
    assert not only_reads(command, folder, folder)


def test_a_command_that_starts_outside_the_folder_reads_outside_it(folder, tmp_path):
    assert not only_reads("ls", str(tmp_path), folder)


def test_only_a_file_that_is_shown_counts_as_read(folder):
    assert files_read("nl -ba 'a b.py' | sed -n 1,9p; cat gone", folder) == [f"{folder}/a b.py"]
    assert files_read("wc -l 'a b.py'", folder) == []
