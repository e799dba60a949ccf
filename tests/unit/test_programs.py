"""Finding a program through the login shell."""

import pytest

from weft_ls.system import programs


@pytest.mark.parametrize(
    "interactive",
    [
        "printf 'Hello\\377'; echo 'no such theme' >&2; read answer",
        "exec /bin/true",
    ],
)
async def test_a_shell_that_chatters_or_becomes_another_still_gives_its_path_once(
    tmp_path, monkeypatch, interactive
):
    (tmp_path / "agent").touch(mode=0o755)
    profile = f'PATH="$PATH:{tmp_path}"\necho >> asked\ncase $- in *i*) {interactive};; esac\n'
    (tmp_path / ".bash_profile").write_text(profile)
    environment = {"HOME": str(tmp_path), "SHELL": "/bin/bash", "PATH": "/usr/bin:/bin"}
    finder = programs.Programs()
    found = await finder.find("agent", environment, tmp_path)
    assert found.program == str(tmp_path / "agent") and found.environment["PATH"].endswith(str(tmp_path))

    (tmp_path / "asked").unlink()
    monkeypatch.setattr(programs, "_REMEMBERED_SECONDS", 0)
    assert await finder.find("agent", environment, tmp_path) == found
    assert not (tmp_path / "asked").exists()
    assert await finder.find("absent", environment, tmp_path) is None
    assert (tmp_path / "asked").exists()
